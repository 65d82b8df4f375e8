"""The `playground` directive: its controls, the example that it opens with, and its script."""

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import jinja2
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from lemmabook.playground import scene
from tools.live import notes
from tools.live.runtime import Runtime
from tools.site.drawn_views import playground_pdf
from tools.site.pictures import picture_node

SCRIPT = "live/playground.js"  # in the site's _static
TEMPLATE = Path(__file__).with_name("templates") / "playground.html"


def _as_json(data: Any) -> str:
    return json.dumps(data, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c")


def markup() -> str:
    start = scene.Settings()
    examples = [
        {"name": name, "f": f, "thumbnail": scene.thumbnail(f)}
        for name, f in scene.EXAMPLES.items()
    ]
    data = {"examples": examples, "cells": scene.CELLS, "scales": scene.SCALES}
    template = jinja2.Template(TEMPLATE.read_text(encoding="utf-8"), autoescape=True)
    return template.render(
        **data,
        from_disk=notes.opened_from_disk("change all of this in the page"),
        data=_as_json(data | {"start": asdict(start), "scene": scene.scene(start)}),
    )


def connect(app: Sphinx, runtime: Callable[[], Runtime | None]) -> None:
    class Playground(SphinxDirective):
        def run(self) -> list[nodes.Node]:
            self.state.document["playground"] = True
            if not runtime():
                return [nodes.raw("", notes.no_playground(), format="html")]
            return [picture_node(markup(), playground_pdf(), "PDF of the opening maps")]

    def add_script(app: Sphinx, page: str, template: str, context: Any, tree: Any) -> None:
        if tree and tree.get("playground") and (installed := runtime()):
            manifest = _as_json(installed.manifest)
            app.add_js_file(None, body=manifest, type="application/json", id="python-manifest")
            app.add_js_file(SCRIPT, loading_method="defer")
            app.add_css_file("playground.css")

    app.add_directive("playground", Playground)
    app.connect("html-page-context", add_script)
