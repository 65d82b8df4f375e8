"""The phone menu, the badges, the claims page and the map."""

import re
from functools import cache

from bs4 import BeautifulSoup, SoupStrainer
from playwright.sync_api import expect

from lemmabook.checking.ledger import all_claims, find_claim
from tests.site.axe import assert_accessible
from tests.site.built import SITE
from tools.notebooks import is_claim_label


def test_the_front_door_leads_to_the_landing_page(visit):
    page = visit("book/index.html")
    page.goto(page.url.replace("book/index.html", ""))
    page.wait_for_url("**/book/index.html")
    expect(page.locator("article h1")).to_contain_text("Lemma by Lemma")


def test_the_phone_menu_leads_to_a_chapter(visit):
    page = visit("book/index.html", width=390, has_touch=True)
    page.locator(".primary-toggle:visible").tap()
    page.locator('dialog[open] a[href="04-quantization.html"]').tap()
    expect(page.locator("article h1")).to_contain_text("Quantization", timeout=30_000)


def test_a_badge_leads_to_its_entry(visit):
    page = visit("book/08-value-map.html")
    badge = page.locator('[id="H-4.11"] .badge-line')
    expect(badge).to_contain_text("repaired")
    badge.get_by_role("link").click()
    expect(page.locator(".claim:target")).to_contain_text(find_claim("H-4.11").erratum.repair)


def rests_on(name):
    return {other for used in find_claim(name).uses for other in {used} | rests_on(used)}


def test_the_map_draws_every_edge_and_on_a_phone_lists_a_trace(visit):
    page = visit("book/map.html", width=390, has_touch=True)
    arcs = page.locator(".claims-map path")
    drawn = arcs.evaluate_all("arcs => arcs.map(arc => [arc.dataset.used, arc.dataset.user])")
    assert sorted(drawn) == sorted([name, c.id] for c in all_claims() for name in c.uses)

    dot = page.get_by_role("button", name="Trace H-4.10", exact=True)
    dot.tap()
    panel = page.get_by_role("region", name="What was traced")
    expect(panel).to_be_in_viewport(ratio=0.99)
    assert dot.bounding_box()["y"] + dot.bounding_box()["height"] <= panel.bounding_box()["y"]
    related = {
        "ancestor": rests_on("H-4.10"),
        "dependant": {claim.id for claim in all_claims() if "H-4.10" in rests_on(claim.id)},
    }
    signs, dashes = set(), set()
    for relation, names in related.items():
        listed = panel.locator(f".{relation} a strong").all_inner_texts()
        assert set(filter(is_claim_label, listed)) == names
        expect(panel.locator(f".{relation} .count")).to_have_text(str(len(listed)))
        rows = page.locator(f".claims-map li.{relation}")
        assert set(rows.locator("strong").all_inner_texts()) == names
        sign = "dot => getComputedStyle(dot, '::before').content"
        signs.add(rows.first.locator("button").evaluate(sign))
        dash = "arc => getComputedStyle(arc).strokeDasharray"
        dashes.add(page.locator(f".claims-map path.{relation}").first.evaluate(dash))
    assert len(signs) == len(dashes) == 2  # so that colour is not needed
    assert_accessible(page)

    panel.get_by_role("link", name="H-B.7").tap()
    expect(page.locator("div.proof:target")).to_contain_text("Boltzmann", timeout=30_000)
    page.go_back()
    expect(panel).to_contain_text("H-4.10")
    panel.get_by_role("button", name="Clear").tap()
    expect(page.locator(".claims-map :is(.chosen, .ancestor, .dependant)")).to_have_count(0)
    page.keyboard.press("Space")  # the focus is back on the dot
    expect(panel).to_be_visible()


@cache
def statements_and_proofs(chapter):
    html = (SITE / chapter).with_suffix(".html").read_bytes()
    boxes = SoupStrainer("div", class_=re.compile(r"\bproof\b"))
    return BeautifulSoup(html, "html.parser", parse_only=boxes).select("div.proof, div.proof-body")


def cited_in_proof(claim):
    """The statements, definitions aside, to which the proof under a claim links in its chapter."""
    boxes = statements_and_proofs(claim.chapter)
    following = dict(zip((box["id"] for box in boxes), boxes[1:], strict=False)).get(claim.id)
    links = following.select("a") if following and "proof-body" in following["class"] else []
    kinds = ("Lemma", "Proposition", "Theorem", "Corollary")
    return {link["href"].partition("#")[2] for link in links if link.text.startswith(kinds)}


def test_a_trace_lists_the_supporting_statements_too(visit):
    page = visit("book/map.html")
    panel = page.get_by_role("region", name="What was traced")
    assert "lem-good-offset" in cited_in_proof(find_claim("book-matching-bound"))
    anchors = "links => links.map(link => link.hash.slice(1))"
    for claim in all_claims():
        page.locator(f'[aria-label="Trace {claim.id}"]').dispatch_event("click")
        listed = set(page.locator(".map-trace .ancestor a").evaluate_all(anchors))
        assert cited_in_proof(claim) - {claim.id} <= listed, claim.id
        assert set(filter(is_claim_label, listed)) == rests_on(claim.id), claim.id

    page.get_by_role("button", name="Trace book-matching-bound").click()
    expect(panel.locator(".ancestor strong")).to_have_text(
        ["Lemma 12.5", "Lemma 13.1", "Lemma 13.2", "Lemma 13.3", "Lemma 25.2", "Proposition 25.3"]
    )
    expect(panel.locator(".dependant")).to_contain_text("Corollary 25.5")
    panel.get_by_role("link", name="Lemma 13.2").click()
    expect(page.locator("div.proof:target")).to_contain_text("Lemma 13.2", timeout=30_000)


def test_an_entry_links_to_the_chapters_and_results_that_it_names(visit):
    page = visit("book/claims.html", typeset=False)
    unlinked = page.locator(".claim dd").evaluate_all(
        """parts => parts.flatMap(part => [...part.childNodes])
        .map(node => node.data ?? "<link>").join("")"""
    )
    assert re.findall(r"Chapters? \d+|\b(?:H|R|book)-\w+", unlinked) == []
    uses = page.locator('[id="book-matching-bound"] dt:text-is("Uses") + dd')
    expect(uses.get_by_role("link", name="Lemma 13.1")).to_be_visible()
    for name in ["R-deep", "R-end-to-end"]:
        repair = page.locator(f'[id="{name}"] dt:text-is("Repair") + dd')
        for chapter, address in [(22, "22-bound.html"), (28, "28-norm-bound.html")]:
            link = repair.get_by_role("link", name=f"Chapter {chapter}")
            expect(link).to_have_attribute("href", address)
    repair.get_by_role("link", name="book-norm-bound").click()
    expect(page.locator(".claim:target")).to_contain_text(find_claim("book-norm-bound").title)
