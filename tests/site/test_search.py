"""Search finds a result by any of its numbers, and shows it in words."""

import gzip
import json
import re

import nbformat
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from lemmabook.checking.ledger import all_claims
from tests.site.axe import assert_accessible
from tests.site.built import PAGES, SITE, WITH_SOLUTIONS
from tools.browser import serving
from tools.notebooks import ROOT, read
from tools.preview import preview
from tools.site.plain_math import plain_math

# One call for each query, since some tests ask hundreds.
ASK = """async query => {
  const form = document.querySelector(".bd-search-container form");
  const status = document.getElementById("search-status");
  status.textContent = "";
  form.q.value = query;
  form.requestSubmit();
  for (let n = 0; n < 6000 && !/result|could not/.test(status.textContent); n++)
    await new Promise(resolve => setTimeout(resolve, 5));
  if (!status.textContent.includes(query)) throw new Error(status.textContent);
  return [...document.querySelectorAll("#search-results a")].map(a => a.getAttribute("href"));
}"""
PAGEFIND_ALONE = """async query => {
  const pagefind = await import(new URL("_static/pagefind/pagefind.js", location));
  const { results } = await pagefind.search(query);
  return Promise.all(results.map(async hit => (await hit.data()).meta.address));
}"""
SHOW_ALL = """async () => {
  const [more, list] = ["more", "results"].map(name => document.getElementById(`search-${name}`));
  while (!more.hidden) {
    await new Promise(resolve => {
      new MutationObserver(resolve).observe(list, { childList: true });
      more.click();
    });
  }
  return [...list.querySelectorAll("a")].map(a => a.getAttribute("href"));
}"""
IN_A_SOLUTION = "halfway"  # and nowhere else in chapter 4


def indexed(site):
    """Every passage, as the browser receives it."""
    files = site.glob("_static/pagefind/fragment/*")
    unpacked = (gzip.decompress(path.read_bytes()) for path in files)
    return [json.loads(data[data.index(b"{") :]) for data in unpacked]


def statements():
    """The address of each, and what its page calls it, such as Lemma 8.2."""
    for name in PAGES:
        page = BeautifulSoup((SITE / name).read_bytes(), "html.parser")
        for box in page.select("div.proof"):
            yield f"{name}#{box['id']}", box.select_one(".caption-number").get_text().strip()


def test_a_reader_goes_from_a_number_to_the_statement_and_back(visit):
    page = visit("book/map.html", width=390, has_touch=True)
    page.locator(".search-button__button:visible").first.tap()
    page.locator('input[type="search"]:visible').press_sequentially("Lemma 4.11")
    page.keyboard.press("Enter")
    first = page.locator("#search-results li").first
    expect(first).to_contain_text("Paper H, Lemma 4.11", timeout=30_000)
    expect(first.locator("p")).to_contain_text("z₁, …, z_N ∈ ℝᵈ be different vectors")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert_accessible(page)

    first.get_by_role("link").tap()
    expect(page.locator('[id="H-4.11"]:target')).to_be_in_viewport(timeout=30_000)
    page.go_back()
    expect(first).to_contain_text("Paper H, Lemma 4.11", timeout=30_000)


def test_every_statement_is_found_by_each_of_its_numbers(visit):
    page = visit("search.html")
    in_book = dict(statements())
    address = {link.partition("#")[2]: link for link in in_book}
    meanings = {name: {link} for link, name in in_book.items()}
    for claim in all_claims():
        assert page.evaluate(ASK, claim.id)[0] == address[claim.id]
        for name in re.findall(r"[A-Z]\w+ \w+\.\d+", claim.source):
            meanings.setdefault(name, set()).add(address[claim.id])
    # The book and the papers share some numbers. Then all that have the number come first.
    for name, links in meanings.items():
        found = page.evaluate(ASK, name)
        if name.startswith("Section"):  # the book's own section of that number is a match too
            assert links <= set(found[: len(links) + 1]), name
        else:
            assert set(found[: len(links)]) == links, name
    for query in ["4.11", "H 4.11", "h4.11", "Theorem 4.11", "lem. 4.11", "paper H, lemma 4.11"]:
        assert page.evaluate(ASK, query)[0] == address["H-4.11"], query


def test_words_are_found_and_nonsense_has_only_near_matches(visit):
    page = visit("search.html")
    assert "06-boltzmann" in page.evaluate(ASK, "Boltzmann separation")[0]
    assert page.evaluate(ASK, "approximate")[0] == "book/api.html#lemmaformer.approximate"
    assert page.evaluate(ASK, "Hölder")[:3] == page.evaluate(ASK, "Holder")[:3]
    expect(page.locator("#search-results a").first).to_contain_text("Definition 2.1 (Hölder class)")
    page.get_by_role("button", name="Show more").click()
    expect(page.locator("#search-results li")).to_have_count(20)
    assert_accessible(page)

    for query in ["zzqqxx", "Lemma 99.9", "...", "<qqq>qqq</qqq>"]:
        shown = page.evaluate(ASK, query)
        expect(page.locator("#search-status")).to_contain_text(f"No results for “{query}”")
        expect(page.locator("#search-results small", has_text="Near match")).to_have_count(
            len(shown)
        )


def test_every_hit_of_pagefind_is_listed(visit):
    page = visit("search.html")
    in_titles = ["errata", "guide", "API reference", "Maurey", "minimax"]
    for query in [*in_titles, "Lemma 99.9", "Corollary 4.3", "0.5", "Boltzmnan", "lf.fit"]:
        page.evaluate(ASK, query)
        hits = page.evaluate(PAGEFIND_ALONE, query)
        assert set(hits) <= set(page.evaluate(SHOW_ALL)), query
        if query in in_titles:
            assert hits
            expect(page.locator("#search-status")).to_have_text(
                re.compile(r"^\d+ results? for “.*”$")
            )
    for query, name in [("errata", "claims"), ("guide", "guide"), ("API reference", "api")]:
        assert page.evaluate(ASK, query)[0].startswith(f"book/{name}.html"), query


def test_a_name_from_the_package_finds_its_entry_first(visit):
    page = visit("search.html")
    reference = BeautifulSoup((SITE / "book/api.html").read_bytes(), "html.parser")
    names = [signature["id"] for signature in reference.select("dt.sig[id]")]
    assert {"lemmaformer.fit", "lemmaformer.audit", "lemmaformer.Audit"} <= set(names)
    queries = {name: name for name in names}
    queries |= {name.replace("lemmaformer.", "lf."): name for name in names}
    queries |= {
        "audit()": "lemmaformer.audit",
        "lf.fit(x, y, K=1)": "lemmaformer.fit",
        "how to call lf.prove": "lemmaformer.prove",
        "net.to_encoder": "lemmaformer.Interpolant.to_encoder",
    }
    for query, name in queries.items():
        assert page.evaluate(ASK, query)[0] == f"book/api.html#{name}", query


def test_a_number_is_found_among_other_words(visit):
    page = visit("search.html")
    statement = "book/08-value-map.html#H-4.11"
    for query in ["Lemma 4.11 of paper H", "the paper's Lemma 4.11", "why does Lemma 4.11 fail?"]:
        assert page.evaluate(ASK, query)[0] == statement, query
    for query in ["proof of Lemma 4.11", "Proof of H-4.11"]:
        assert page.evaluate(ASK, query)[0] == statement, query
        expect(page.locator("#search-results a").nth(1)).to_contain_text("Proof of Lemma 8.2")
    if WITH_SOLUTIONS:
        page.evaluate(ASK, "the solution of exercise 4.2")
        expect(page.locator("#search-results a").first).to_contain_text("Solution to Exercise 4.2")
    assert page.evaluate(ASK, "the end of chapter 8")[0].startswith("book/08-value-map.html")


def test_an_equation_of_the_paper_finds_its_statement_first(visit):
    page = visit("search.html")
    for query in ["Eq. (38)", "eq.38", "eqs. 38 and 39", "equation 39 in paper H"]:
        assert page.evaluate(ASK, query)[0] == "book/08-value-map.html#H-4.11", query
    assert page.evaluate(ASK, "Equation 50")[0] == "book/13-lower-bound.html#H-5.3"
    expect(page.locator("#search-results a").nth(1)).to_contain_text("Where the paper differs")
    in_book = dict(statements())
    for number in range(1, 64):  # all that paper H has
        assert page.evaluate(ASK, f"Equation {number}")[0] in in_book, number


def test_a_shared_number_says_whose_it_is(visit):
    page = visit("search.html")
    ours, theirs = "book/04-quantization.html#H-B.3", "book/11-width.html#H-4.3"
    assert page.evaluate(ASK, "Corollary 4.3")[:2] == [ours, theirs]
    marked = page.locator("#search-results small mark")
    expect(marked.nth(0)).to_have_text("This book, Corollary 4.3")
    expect(marked.nth(1)).to_have_text("Paper H, Corollary 4.3 (repaired)")
    for query in ["Corollary 4.3 of the paper", "paper H's Corollary 4.3"]:
        assert page.evaluate(ASK, query)[0] == theirs, query
    assert page.evaluate(ASK, "Corollary 4.3 in this book")[0] == ours


def test_search_says_when_it_cannot_load_its_index(visit):
    page = visit("search.html", expected="Failed to load")
    page.route("**/pagefind/**", lambda route: route.abort())
    page.locator(".bd-search-container input").fill("4.11")
    expect(page.locator("#search-status")).to_contain_text("could not load")


def test_the_index_has_every_page_and_neither_tex_nor_imports():
    passages = indexed(SITE)
    assert {passage["meta"]["address"].partition("#")[0] for passage in passages} == set(PAGES)
    raw = re.compile(
        r".{0,30}(\\[A-Za-z(\[]|[_^]\{|\$|\bimport numpy|\bfrom lemma\S+ import).{0,30}"
    )
    texts = [f"{passage['meta']['title']} {passage['content']}" for passage in passages]
    assert [match[0] for match in map(raw.search, texts) if match] == []


@pytest.mark.parametrize(
    "tex, text",
    [
        (r"\(x_1^2 \le \tfrac{a+b}{2}\)", "x₁² ≤ (a+b)/2"),
        (r"\(Z''\in\mathbb R^d\)", "Z′′ ∈ ℝᵈ"),
        (r"\[\|W\|_F=M^{-\alpha}\]", "‖W‖_F = M^(-α)"),
    ],
)
def test_a_formula_becomes_plain_text(tex, text):
    assert plain_math(tex) == text


def test_solutions_are_in_the_index_only_if_they_are_in_the_edition(browser, tmp_path, monkeypatch):
    def in_chapter_4(site):
        here = [p for p in indexed(site) if "04-quantization" in p["meta"]["address"]]
        assert any("Exercise" in passage["meta"]["title"] for passage in here)
        return json.dumps(here)

    assert (IN_A_SOLUTION in in_chapter_4(SITE)) == WITH_SOLUTIONS

    chapter = read(ROOT / "book" / "04-quantization.ipynb")
    chapter.cells = [cell for cell in chapter.cells if cell.cell_type == "markdown"]  # for speed
    nbformat.write(chapter, source := tmp_path / "04-quantization.ipynb")
    monkeypatch.setenv("LEMMAFORMER_SOLUTIONS", "no")
    site = preview(source, tmp_path / "edition").parents[1]
    assert not re.search(f"{IN_A_SOLUTION}|Solution to", in_chapter_4(site))
    assert not (site / "searchindex.js").exists()
    with serving(site) as address, browser.new_page() as page:
        page.goto(f"{address}/search.html")
        assert page.evaluate(ASK, "H-4.7")[0] == "book/04-quantization.html#H-4.7"
        page.evaluate(ASK, IN_A_SOLUTION)  # which may find shorter words that begin alike
        assert IN_A_SOLUTION not in page.locator("#search-results").inner_text()
