"""A short run in Firefox and WebKit: maths, a slider, a solver cell, an answer and a deck."""

import json
import shutil
from contextlib import closing
from http import HTTPStatus
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from selenium import webdriver
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait
from urllib3.exceptions import ReadTimeoutError

from tests.answers import exercises
from tests.site import webdrivers
from tests.site.built import SITE
from tests.site.test_slides import BOLTZMANN, FAULTS, LEAST_CAPTION, LEAST_SCALE, LEAST_TEXT
from tools.browser import serving
from tools.live.cells import code_cells
from tools.live.driver import OUTPUT_AS_TEXT
from tools.notebooks import ROOT, read

CHAPTER = ROOT / "book" / "04-quantization.ipynb"
# Firefox empties the clipboard of a ClipboardEvent that a script makes.
PASTE = """const [editor, code] = arguments;
const clipboardData = { getData: (type) => (type === "text/plain" ? code : "") };
editor.dispatchEvent(Object.assign(new Event("paste"), { clipboardData }));"""


def until(driver, condition):
    return WebDriverWait(driver, webdrivers.SECONDS_TO_ANSWER, 0.2).until(lambda _: condition())


def find(driver, selector, within=None, by=By.CSS_SELECTOR):
    """Wait for an element, and bring it out from under the page's header."""
    element = until(driver, lambda: (within or driver).find_element(by, selector))
    scroll = "arguments[0].scrollIntoView({ block: 'center', behavior: 'instant' })"
    driver.execute_script(scroll, element)
    return element


def assert_typesets(driver):
    driver.execute_script("MathJax.startup.promise.then(() => (window.typeset = true))")
    until(
        driver,
        lambda: driver.execute_script(
            "return window.typeset && document.fonts.status === 'loaded'"
        ),
    )
    assert driver.find_elements(By.CSS_SELECTOR, ".math:not(:has(mjx-container)), mjx-merror") == []
    size = find(driver, "section > div.math mjx-container > :first-child").size
    assert size["width"] > 50 and size["height"] > 10


def assert_slides(driver):
    picture = find(driver, '.explorer:has(input[type="range"])')
    stored = picture.find_element(By.TAG_NAME, "script").get_attribute("textContent")
    captions = {frame["caption"] for frame in json.loads(stored)["frames"].values()}
    slider, seen = find(driver, 'input[type="range"]', picture), []
    for key in (Keys.HOME, Keys.END):
        slider.send_keys(key)
        images = picture.find_elements(By.CSS_SELECTOR, ".panels img")
        until(driver, lambda all=images: all[0].get_property("naturalWidth"))
        caption = picture.find_element(By.CLASS_NAME, "readout").get_attribute("textContent")
        assert caption in captions
        seen.append((caption, [image.get_attribute("src") for image in images]))
    assert all(low != high for low, high in zip(*seen, strict=True))


def run(driver, place, code=None):
    """What a cell shows once it has run."""
    box = find(driver, f".live-{place}")
    editor = find(driver, '[role="textbox"]', box)
    if code is not None:
        editor.send_keys(Keys.CONTROL, "a", Keys.NULL)
        driver.execute_script(PASTE, editor, code)
    button = find(driver, './/button[normalize-space()="Run"]', box, By.XPATH)
    button.click()
    until(driver, lambda: button.get_attribute("aria-disabled") == "false")
    output = box.find_element(By.CLASS_NAME, "live-output")
    return "".join(driver.execute_script(f"return ({OUTPUT_AS_TEXT})(arguments[0])", output))


def assert_solves(driver):
    notebook = read(CHAPTER)
    cells = enumerate(code_cells(notebook))
    place, cell = next((n, cell) for n, cell in cells if cell.source.startswith("check("))
    stored = notebook.cells[cell.index].outputs
    expected = "".join(output.get("text") or output.data["text/plain"] for output in stored)
    assert "symbolic" in expected
    assert run(driver, place) == expected
    assert run(driver, place, "import z3\nz3.solve(3 * z3.Real('x') == 2)") == "[x = 2/3]\n"


def assert_grades(driver):
    exercise, *_ = exercises(CHAPTER)
    assert run(driver, exercise.place, exercise.mistakes[0]).startswith("Not yet:")
    assert run(driver, exercise.place, exercise.solution).startswith("Correct")


@pytest.mark.parametrize("launch", [webdrivers.firefox, webdrivers.webkit])
def test_a_chapter_works(launch):
    with serving(SITE, webdrivers.Handler) as address, launch(address) as driver:
        driver.set_window_size(1200, 900)
        driver.get(f"{address}/book/{CHAPTER.stem}.html")
        assert_typesets(driver)
        assert_slides(driver)
        assert_grades(driver)
        assert_solves(driver)
        assert driver.execute_script("return problems") == []


@pytest.mark.parametrize("launch", [webdrivers.firefox, webdrivers.webkit])
def test_a_deck_works(launch):
    with serving(SITE, webdrivers.Handler) as address, launch(address) as driver:
        run_script = driver.execute_script
        driver.set_window_size(1280, 900)
        driver.get(f"{address}/slides/{BOLTZMANN.stem}.html#/figure-6-1")
        until(driver, lambda: run_script("return window.Reveal?.isReady()"))
        caption = driver.find_element(By.CSS_SELECTOR, ".present .readout")
        before = caption.text
        slider = driver.find_element(By.CSS_SELECTOR, ".present input")
        slider.send_keys(Keys.END)
        assert caption.text != before
        slider.send_keys(Keys.PAGE_DOWN)
        assert run_script("return Reveal.getCurrentSlide().id") == "figure-6-2"
        # A window's size includes its toolbars, so the slide is a little smaller than its frame.
        least = [LEAST_TEXT, LEAST_CAPTION, LEAST_SCALE * run_script("return Reveal.getScale()")]
        assert run_script(f"return (\n{FAULTS})(arguments[0])", least) == []
        assert run_script("return problems") == []


@pytest.mark.parametrize("launch", [webdrivers.firefox, webdrivers.webkit])
def test_a_missing_browser_is_an_error(launch, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    refused = pytest.raises(FileNotFoundError, match="not on the PATH")
    with serving(tmp_path) as address, refused, launch(address):
        pass


def test_the_proxy_serves_the_site_and_forwards_nothing(tmp_path):
    (tmp_path / "page.html").touch()
    with serving(tmp_path, webdrivers.Handler) as site, serving(tmp_path) as other:
        for address, status in [(site, HTTPStatus.OK), (other, HTTPStatus.FORBIDDEN)]:
            with closing(HTTPConnection(urlsplit(site).netloc)) as proxy:
                proxy.request("GET", f"{address}/page.html?asked")
                assert proxy.getresponse().status == status


def test_webkit_that_dies_at_once_is_an_error_and_not_a_wait(monkeypatch, tmp_path):
    options = webdriver.WebKitGTKOptions()
    options.binary_location = shutil.which("false")
    monkeypatch.setattr(webdriver, "WebKitGTKOptions", lambda: options)
    monkeypatch.setattr(webdrivers, "SECONDS_TO_ANSWER", 1)
    with serving(tmp_path) as address, pytest.raises(ReadTimeoutError), webdrivers.webkit(address):
        pass
