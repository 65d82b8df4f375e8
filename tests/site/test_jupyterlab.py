"""A downloaded chapter, in real JupyterLab."""

import json
import os
import re
import shutil
import subprocess
import sys
import time

import nbformat
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tests.site.built import SITE
from tools.links import targets
from tools.notebooks import CHAPTERS, read

CHAPTER, CHARTS = "04-quantization.ipynb", "charts.ipynb"
CITING, CITED = "07-context.ipynb", "05-projection.ipynb"
CHART = """import lemmaformer as lf
relu = lf.Transformer([[0]], [lf.FeedForward([[-1]], [0], [[1]], [0])])
lf.prove(relu, lambda X, Y: Y == X, domain=(-1, 1))"""
OFFLINE = [
    "--LabApp.news_url=",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]


@pytest.fixture
def lab(tmp_path):
    for name in (CHAPTER, CITING, CITED):
        shutil.copy(SITE / "_sources" / "book" / name, tmp_path)
    notebook = read(tmp_path / CHAPTER)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    staircase = [cell for cell in code[2:] if "charts.staircase(" in cell.source]
    notebook.cells = [*code[:2], *staircase, nbformat.v4.new_code_cell(CHART)]
    nbformat.write(notebook, tmp_path / CHARTS)
    private = {f"JUPYTER_{kind}_DIR": str(tmp_path / ".jupyter") for kind in ["CONFIG", "RUNTIME"]}
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"]
    server = subprocess.Popen(
        [*command, "--port=0", "--expose-app-in-browser", *OFFLINE],
        cwd=tmp_path,
        env=os.environ | private,
    )
    try:
        deadline = time.monotonic() + 120
        while not list(tmp_path.glob(".jupyter/jpserver-*-open.html")):
            assert server.poll() is None and time.monotonic() < deadline, "JupyterLab did not start"
            time.sleep(0.2)
        info = json.loads(next(tmp_path.glob(".jupyter/jpserver-*.json")).read_text())
        yield f"{info['url']}lab/tree/{CHAPTER}?token={info['token']}"
    finally:
        server.terminate()
        server.wait(60)


def test_lemmas_render_the_slider_is_live_and_links_reach_other_chapters(browser, lab):
    # Tall enough for every cell, because JupyterLab draws only those in view.
    page = browser.new_page(viewport={"width": 1280, "height": 9000})
    page.set_default_timeout(120_000)
    page.goto(lab)
    lemma = page.locator(".myst aside", has_text="The ramp").first
    expect(lemma).to_contain_text("Lemma")
    expect(lemma.locator(".katex").first).to_be_visible()
    expect(lemma).not_to_contain_text(":label:")

    expect(page.locator(".jp-StatusBar-Widget")).to_contain_text("Idle")
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    picture = page.locator(".widget-html img").first
    before = picture.get_attribute("src")
    page.locator(".noUi-handle").first.press("ArrowRight")
    expect(picture).not_to_have_attribute("src", before)
    expect(page.locator('[data-mime-type="application/vnd.jupyter.error"]')).to_have_count(0)

    page.evaluate(f"void jupyterapp.commands.execute('docmanager:open', {{path: '{CITING}'}})")
    paragraph = page.locator(".myst p", has_text="No average of shadows exceeds")
    expect(paragraph).not_to_contain_text("def-separated-tokens")
    # Each cell that appears redraws those before it, and a click during that is lost.
    expect(page.locator(".myst li", has_text="The head tells apart")).to_be_attached()
    link = paragraph.get_by_role("link", name="Definition 5.3")
    expect(link).to_have_attribute("href", re.compile(f"/files/{CITED}"))
    link.dispatch_event("click")
    expect(
        page.locator(".jp-Cell.jp-mod-active aside", has_text="Separated tokens")
    ).to_be_visible()
    page.close()


def test_charts_are_drawn(browser, lab):
    with browser.new_page(viewport={"width": 1280, "height": 2400}) as page:
        page.goto(lab.replace(CHAPTER, CHARTS))
        expect(page.locator(".jp-StatusBar-Widget")).to_contain_text("Idle")
        page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
        charts = page.locator(".jp-RenderedVegaLite .marks")
        expect(charts).to_have_count(2)
        for words in ["layers do to an entry", "A counterexample"]:
            box = page.locator(f'[aria-label*="{words}"] .marks').bounding_box()
            assert box["height"] > 100 and box["width"] > 200


def test_links_give_the_numbers_that_the_site_prints():
    for path in CHAPTERS:
        page = BeautifulSoup((SITE / "book" / f"{path.stem}.html").read_text(), "html.parser")
        printed = {
            box["id"]: box.select_one(".caption-number").text.strip()
            for box in page.select("div.proof")
        }
        linked = {name: to.words for name, to in targets({path.name: read(path)}).items()}
        assert linked == printed
