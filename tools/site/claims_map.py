"""The map of dependencies: a row for each result, and an arc from it to each that uses it."""

from html import escape

from lemmabook.checking.ledger import Claim
from tools.site.badges import verdict
from tools.site.claims_page import chapter_number, statement_address
from tools.site.dependencies import Statement, dependencies
from tools.site.standing import IN_ONE_LINE, machine_share

ROW, GUTTER, DOT = 52, 200, 5  # pixels; a phone squeezes the gutter
# map.js fills it. On a phone, most of the traced rows are off the screen.
TRACE_PANEL = (
    '<section class="map-trace" aria-label="What was traced" aria-live="polite" hidden>'
    '<p><strong class="subject"></strong><button type="button">Clear</button></p>'
    '<div class="ancestor"><p>▲ It rests on: <span class="count"></span></p><ul></ul></div>'
    '<div class="dependant"><p>▼ Resting on it: <span class="count"></span></p><ul></ul></div>'
    "</section>"
)


def _traceable(statement: Statement) -> str:
    return (
        f'<li data-id="{statement.label}" data-uses="{" ".join(statement.uses)}">'
        f'<a href="{statement.address}"><strong>{statement.name}</strong> '
        f"{escape(statement.title)}</a></li>"
    )


def dependency_map(claims: list[Claim]) -> str:
    height = {claim.id: ROW * (row + 0.5) for row, claim in enumerate(claims)}
    edges = [(name, claim.id) for claim in claims for name in claim.uses]
    longest = max((height[user] - height[used] for used, user in edges), default=ROW)

    def arc(used: str, user: str) -> str:
        top, bottom = height[used], height[user]
        bulge = (GUTTER - DOT) * ((bottom - top) / longest) ** 0.65
        return (
            f'<path data-used="{used}" data-user="{user}" '
            f'd="M{GUTTER} {top:g}A{bulge:.1f} {(bottom - top) / 2:g} 0 0 0 {GUTTER} {bottom:g}"/>'
        )

    rows = "".join(
        f'<li data-id="{claim.id}" style="height:{ROW}px">'
        f'<button aria-pressed="false" aria-label="Trace {claim.id}"></button>'
        f'<div><a href="{statement_address(claim)}"><strong>{claim.id}</strong> '
        f"{escape(claim.title)}</a><small><span>Chapter {chapter_number(claim)} · </span>"
        f"{machine_share(claim, IN_ONE_LINE)}</small></div>{verdict(claim)}</li>"
        for claim in claims
    )
    total = ROW * len(claims)
    # A trace also lists the supporting statements, which have no row.
    traceable = "".join(map(_traceable, dependencies(claims).values()))
    return (
        f'<div class="claims-map"><svg viewBox="0 0 {GUTTER} {total}" height="{total}" '
        'preserveAspectRatio="none" role="img" aria-label="Arcs from each result to the results '
        'that use it. The claims page lists the same links as text.">'
        f"{''.join(arc(*edge) for edge in edges)}</svg><ol>{rows}</ol>"
        f"<template>{traceable}</template></div>{TRACE_PANEL}"
    )
