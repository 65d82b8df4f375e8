"""Cut a chapter's built page into slides, so that a deck can say only what the chapter says."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from bs4 import BeautifulSoup, Tag

from tools.lectures import Place
from tools.site import charts
from tools.site.cell_tags import CONTINUES
from tools.slides.stacks import plots, rows_in_pairs

PAGE_ONLY = ".headerlink, .twin, .cell_input, details.above-input, .live-note, .to-slides"
IDEA_LEAD = "The idea."  # a slide's heading says so instead
CHART_TEXT = 16  # pixels, before a chart is scaled up; that matches the pictures' labels


@dataclass(frozen=True)
class Slide:
    """`heading`, `content` and `badge` are HTML."""

    kind: str  # question, text, picture, statement, idea or summary
    id: str
    heading: str
    content: str
    section: Place
    anchor: str  # where the chapter has it
    badge: str = ""


def _html(blocks: list[Tag]) -> str:
    return "".join(map(str, blocks))


def _has(block: Tag, name: str) -> bool:
    return name in block.get("class", ())


def _cell(first: Tag) -> str:
    """The blocks of the Markdown cell that starts here, or what a code cell shows."""
    if _has(first, "cell"):
        return _html(first.select(".cell_output"))
    blocks = [first]
    while (following := blocks[-1].find_next_sibling()) and _has(following, CONTINUES):
        blocks.append(following)
    return _html(blocks)


def _heading(section: Tag) -> str:
    return section.select("h1, h2, h3, h4")[0].decode_contents()


def _chart_parts(figure: Tag) -> Iterator[str]:
    spec = json.loads(figure.script.string)
    config = spec.setdefault("config", {})
    for guide in ("axis", "legend"):
        config.setdefault(guide, {}).update(labelFontSize=CHART_TEXT, titleFontSize=CHART_TEXT)
    return map(charts.figure, rows_in_pairs(spec))


def _image_parts(figure: Tag) -> Iterator[str]:
    # Only a plot that the library drew comes without a height.
    if not (image := figure.select_one("img:not([height])")):
        yield str(figure)
        return
    for attributes in plots(image["src"], int(image["width"])):
        image.attrs.update(attributes)
        yield str(figure)


def _picture(picture: Tag, heading: str, prompt: str, place: Place) -> Iterator[Slide]:
    heading = f"{picture.select('.picture-number')[0].get_text()}. {heading}"
    figure, anchor = picture.select(".explorer, .chart")[0], picture["id"]
    parts = list(_chart_parts(figure) if _has(figure, "chart") else _image_parts(figure))
    for n, part in enumerate(parts, 1):
        name = anchor if n == 1 else f"{anchor}-part-{n}"
        title = f"{heading} ({n} of {len(parts)})" if len(parts) > 1 else heading
        content = f'<div class="prompt">{prompt if n == 1 else ""}</div>{part}'
        yield Slide("picture", name, title, content, place, anchor)


class ChapterPage:
    def __init__(self, path: Path) -> None:
        self.address = f"../book/{path.name}"  # from the deck
        self._article = BeautifulSoup(path.read_bytes(), "html.parser").article
        for element in self._article.select(PAGE_ONLY):
            element.extract()
        for link in self._article.select('a[href]:not([href*="://"])'):
            is_local = link["href"].startswith("#")
            link["href"] = (self.address if is_local else "../book/") + link["href"]
        for wrapper in self._article.select(".pst-scrollable-table-container"):
            wrapper.unwrap()
        self.title = self._article.h1.get_text()
        for number in self._article.select(".section-number"):
            number.extract()
        self.lecture_line = self._article.select(".tag_lecture")[0].decode_contents()

    def slides(self) -> Iterator[Slide]:
        top = self._article.h1.parent
        summary = top.find_all("section", recursive=False)[-1]
        yield from self._slides_of(top, ())
        points = _html(summary.find_all("ul", recursive=False))
        yield Slide("summary", summary["id"], _heading(summary), points, (), summary["id"])

    def _slides_of(self, section: Tag, place: Place) -> Iterator[Slide]:
        anchor, heading = section["id"], _heading(section)
        prompt, texts, subsections = "", count(1), count(1)
        for block in section.find_all(True, recursive=False):
            if block.name == "section":
                yield from self._slides_of(block, (*place, next(subsections)))
            elif _has(block, CONTINUES):
                continue
            elif _has(block, "proof"):
                yield from self._statement(block, place)
            elif pictures := block.select(".numbered-picture"):
                for picture in pictures:
                    yield from _picture(picture, heading, prompt, place)
                    prompt = ""
            elif _has(block, "tag_prompt"):
                prompt = _cell(block)
            elif _has(block, "tag_question"):
                yield Slide("question", "question", "The question", _cell(block), (), anchor)
            elif _has(block, "tag_slide"):
                yield Slide("text", f"{anchor}-{next(texts)}", heading, _cell(block), place, anchor)

    def _statement(self, box: Tag, place: Place) -> Iterator[Slide]:
        label, title = box["id"], box.select(".admonition-title")[0]
        content, badge = box.section.decode_contents(), str(box.select(".badge-line")[0])
        yield Slide("statement", label, title.decode_contents(), content, place, label, badge)
        if idea := self._article.find(class_=f"tag_idea:{label}"):
            if idea.strong and idea.strong.string == IDEA_LEAD:
                idea.strong.extract()
            heading = f"{title.span.get_text().strip()}: the idea"
            yield Slide("idea", f"{label}-idea", heading, _cell(idea), place, label)
