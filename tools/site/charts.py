"""Put the library's charts in the pages, and give those pages the script that draws them."""

import json
import shutil
import subprocess
from html import escape
from pathlib import Path
from typing import Any

from docutils import nodes
from myst_nb.core.render import MimeData, NbElementRenderer
from sphinx.application import Sphinx

from lemmaformer.pictures.chart import MIME_TYPE, Spec
from tools.live.runtime import NODE_MODULES, gather_licences
from tools.site.patching import patch

SOURCE = Path(__file__).with_name("charts.js")
SCRIPT = "charts/charts.js"  # in the site's _static


def figure(spec: Spec) -> str:
    """Its words stand in for the chart until that is drawn, and wherever it cannot be."""
    payload = json.dumps(spec, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c")
    words = " ".join([spec.get("description", ""), spec.get("usermeta", {}).get("caption", "")])
    return (
        f'<figure class="chart tex2jax_ignore mathjax_ignore"><p>{escape(words.strip())}</p>'
        f'<script type="application/json">{payload}</script></figure>'
    )


def bundle(static: Path) -> None:
    """It is no module, because a page opened from disk may not load one."""
    esbuild = shutil.which("esbuild", path=NODE_MODULES / ".bin")
    if esbuild and shutil.which("node"):
        options = ["--bundle", "--minify", "--target=es2022", "--log-level=warning"]
        output = ["--format=iife", "--global-name=lemmaCharts", f"--outfile={static / SCRIPT}"]
        subprocess.run([esbuild, SOURCE, *options, *output], check=True)
        gather_licences((static / SCRIPT).parent)


def add_renderer(app: Sphinx) -> None:
    """To the page that is being written. It runs before any deferred script that is added later."""
    if Path(app.outdir, "_static", SCRIPT).exists():
        app.add_js_file(SCRIPT, loading_method="defer", priority=400)


def _add_where_needed(
    app: Sphinx, page: str, template: str, context: dict[str, Any], tree: nodes.document | None
) -> None:
    if '<figure class="chart ' in context.get("body", ""):
        add_renderer(app)


def _prefer_charts(app: Sphinx, config: Any) -> None:
    config.nb_mime_priority_overrides = [*config.nb_mime_priority_overrides, ("*", MIME_TYPE, 0)]


def connect(app: Sphinx) -> None:
    unhandled = NbElementRenderer.render_unhandled

    def render(renderer: NbElementRenderer, data: MimeData) -> list[nodes.Element]:
        if data.mime_type != MIME_TYPE:
            return unhandled(renderer, data)
        return [nodes.raw("", figure(data.content), format="html")]

    patch(NbElementRenderer, "render_unhandled", render)
    app.connect("config-inited", _prefer_charts)
    app.connect("builder-inited", lambda app: bundle(Path(app.outdir, "_static")))
    app.connect("html-page-context", _add_where_needed)
