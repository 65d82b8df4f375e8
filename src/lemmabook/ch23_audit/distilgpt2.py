"""The stored audit of distilbert/distilgpt2, which tools/audit_real_models.py regenerates."""

import json
from importlib.resources import files
from importlib.resources.abc import Traversable

from lemmaformer.auditing.layer_audit import LayerAudit
from lemmaformer.auditing.report import Audit

MODEL = "distilbert/distilgpt2"
LENGTH = 16  # each sentence is cut to this many tokens
SENTENCES = (
    "A proof is finished when the reader can check every step of it without asking the author.",
    "The ferry left the harbour at dawn, and by noon the island was a grey line on the horizon.",
    "Add two eggs to the flour, beat them well, and leave the batter to rest for an hour or so.",
    "for row in range(10): total = total + table[row][0] * weights[row] + 1",
)
TABLE = files(__package__) / "distilgpt2.json"


def stored_audit(table: Traversable = TABLE) -> Audit:
    fields = json.loads(table.read_text(encoding="utf-8"))
    fields["layers"] = tuple(LayerAudit(**layer) for layer in fields["layers"])
    fields["unmet"], fields["remarks"] = tuple(fields["unmet"]), tuple(fields["remarks"])
    return Audit(**fields)
