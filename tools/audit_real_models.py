"""Audit the real distilgpt2 and MiniLM, then rewrite the stored tables or compare with them.

Needs `transformers`, and downloads the models (about 450 MB) on first use.
"""

import argparse
import dataclasses
import json
import math
import sys
from collections.abc import Iterator
from pathlib import Path

from lemmabook.ch23_audit import distilgpt2, minilm
from lemmabook.ch23_audit.distilgpt2 import LENGTH, SENTENCES
from lemmaformer.auditing.audit import audit
from lemmaformer.auditing.layer_audit import LayerAudit
from lemmaformer.auditing.report import Audit

TOLERANCE = 1e-4  # the tables keep six significant figures


def audit_real_model(name: str) -> Audit:
    try:
        from transformers import AutoModel, AutoTokenizer
    except ImportError:
        sys.exit("This script needs the transformers package: pip install transformers")
    tokens = AutoTokenizer.from_pretrained(name)([*SENTENCES], truncation=True, max_length=LENGTH)
    return audit(AutoModel.from_pretrained(name), tokens)


def violations(report: Audit) -> Iterator[str]:
    for layer in report.layers:
        if not layer.measured <= min(layer.local_bound, layer.lipschitz_bound):
            yield f"{layer.name}: the measured constant exceeds a bound"
        if not layer.token_norm <= layer.token_norm_bound:
            yield f"{layer.name}: a token is longer than its bound"


def numbers(layer: LayerAudit) -> dict[str, float]:
    fields = dataclasses.asdict(layer)
    return {key: x for key, x in fields.items() if isinstance(x, float)} | layer.weight_norms


def differences(real: Audit, stored: Audit) -> Iterator[str]:
    if [layer.name for layer in real.layers] != [layer.name for layer in stored.layers]:
        yield "the stored table lists other layers"
        return
    if dataclasses.replace(real, layers=stored.layers, measured=stored.measured) != stored:
        yield "the stored remarks, or the verdict on the risk bound, differ"
    if not math.isclose(real.measured, stored.measured, rel_tol=TOLERANCE):
        yield f"the whole slope is {real.measured:.6g}, but the table has {stored.measured:.6g}"
    for fresh, kept in zip(real.layers, stored.layers, strict=True):
        for key, value in numbers(fresh).items():
            old = numbers(kept).get(key, math.nan)
            if not math.isclose(value, old, rel_tol=TOLERANCE):
                yield f"{fresh.name}: {key} is {value:.6g}, but the table has {old:.6g}"


def store(report: Audit, table: Path) -> None:
    exact = json.dumps(dataclasses.asdict(report))
    rounded = json.loads(exact, parse_float=lambda text: float(f"{float(text):.6g}"))
    table.write_text(json.dumps(rounded, indent=1) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="compare, and write nothing")
    check = parser.parse_args().check
    for real in (distilgpt2, minilm):
        report = audit_real_model(real.MODEL)
        print(real.MODEL, report, sep="\n", end="\n\n")
        stored = real.stored_audit() if check else report
        if problems := [*violations(report), *differences(report, stored)]:
            sys.exit("\n".join(problems))
        if not check:
            store(report, Path(str(real.TABLE)))
    print(f"No measurement exceeds its bound. The tables {'match' if check else 'are written'}.")


if __name__ == "__main__":
    main()
