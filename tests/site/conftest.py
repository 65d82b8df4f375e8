"""A browser and the built site. `make check-site` builds the site and runs these tests."""

import re

import pytest
from playwright.sync_api import expect

from tests.site.built import SITE
from tools.browser import chromium, serving, wait_for_charts, wait_for_mathematics

expect.set_options(timeout=120_000)  # for a busy machine; it holds for the whole process


@pytest.fixture(scope="session")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture(scope="session")
def address():
    # A project's site on GitHub Pages lives under a folder, so serve it from one.
    with serving(SITE.parent) as root:
        yield f"{root}/{SITE.name}"


@pytest.fixture
def visit(browser, address):
    """Opens a page. The test then fails on any error, failed request or outside request.

    `expected` is a pattern for the errors that the test brings about on purpose.
    """
    problems, contexts = [], []

    def refuse(route):
        problems.append(f"outside request: {route.request.url}")
        route.abort()

    def open_page(name, width=1280, expected=None, typeset=True, **options):
        def note(problem):
            if not (expected and re.search(expected, problem)):
                problems.append(problem)

        context = browser.new_context(viewport={"width": width, "height": 900}, **options)
        contexts.append(context)
        context.set_default_timeout(90_000)
        context.route(lambda url: not url.startswith("http://127.0.0.1:"), refuse)
        if not typeset:  # which saves seconds
            context.route("**/mathjax/*.js*", lambda route: route.fulfill(body=""))
        page = context.new_page()
        page.on("pageerror", lambda error: note(str(error)))
        page.on("console", lambda line: line.type == "error" and note(line.text))
        page.on("response", lambda reply: reply.status >= 400 and note(reply.url))
        page.goto(f"{address}/{name}")
        wait_for_mathematics(page)
        wait_for_charts(page)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []
