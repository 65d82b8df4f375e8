"""Cut a chapter's built page into slides, so that a deck can say only what the chapter says."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bs4 import BeautifulSoup, Tag

from tools.site.cell_tags import CONTINUES

PAGE_ONLY = ".headerlink, .twin, .cell_input, details.above-input, .live-note, .to-slides"
PICTURES = ".numbered-picture"
IDEA_LEAD = "The idea."  # a slide's heading says so instead


@dataclass(frozen=True)
class Slide:
    """`heading`, `content` and `badge` are HTML."""

    kind: str  # question, text, picture, statement, idea or summary
    id: str
    heading: str
    content: str
    section: int  # its number within the chapter, or 0 before the first
    anchor: str  # where the chapter has it
    badge: str = ""


@dataclass(frozen=True)
class Section:
    number: int
    anchor: str
    heading: str


def _html(blocks: list[Tag]) -> str:
    return "".join(map(str, blocks))


def _has(block: Tag, name: str) -> bool:
    return name in block.get("class", ())


def _cell(first: Tag) -> list[Tag]:
    """The blocks of the Markdown cell that starts here, or what a code cell shows."""
    if _has(first, "cell"):
        return first.select(".cell_output")
    blocks = [first]
    while (following := blocks[-1].find_next_sibling()) and _has(following, CONTINUES):
        blocks.append(following)
    return blocks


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
        self.lecture_line = self._article.select(".tag_lecture")[0].decode_contents()

    def slides(self) -> Iterator[Slide]:
        top = self._article.h1.parent
        *parts, last = [top, *top.find_all("section", recursive=False)]
        for number, part in enumerate(parts):
            heading = part.find(["h1", "h2"]).decode_contents()
            yield from self._slides_of(part, Section(number, part["id"], heading))
        points = _html(last.find_all("ul", recursive=False))
        yield Slide("summary", last["id"], "What to remember", points, len(parts), last["id"])

    def _slides_of(self, part: Tag, section: Section) -> Iterator[Slide]:
        prompt, texts = "", 0
        for block in _blocks(part, deep=section.number > 0):
            if _has(block, CONTINUES):
                continue
            if _has(block, "proof"):
                yield from self._statement(block, section)
            elif pictures := _pictures(block):
                for picture in pictures:
                    yield _picture(picture, prompt, section)
                    prompt = ""
            elif _has(block, "tag_prompt"):
                prompt = _html(_cell(block))
            elif _has(block, "tag_question"):
                content = _html(_cell(block))
                yield Slide("question", "question", "The question", content, 0, section.anchor)
            elif _has(block, "tag_slide"):
                texts += 1
                name, content = f"{section.anchor}-{texts}", _html(_cell(block))
                yield Slide("text", name, section.heading, content, section.number, section.anchor)

    def _statement(self, box: Tag, section: Section) -> Iterator[Slide]:
        label, title = box["id"], box.select(".admonition-title")[0].decode_contents()
        content, badge = box.section.decode_contents(), str(box.select(".badge-line")[0])
        yield Slide("statement", label, title, content, section.number, label, badge)
        if idea := self._article.find(class_=f"tag_idea:{label}"):
            if idea.strong and idea.strong.string == IDEA_LEAD:
                idea.strong.extract()
            heading = f"{box.select('.caption-number')[0].get_text().strip()}: the idea"
            content = _html(_cell(idea))
            yield Slide("idea", f"{label}-idea", heading, content, section.number, label)


def _blocks(section: Tag, deep: bool) -> Iterator[Tag]:
    for child in section.find_all(True, recursive=False):
        if child.name != "section":
            yield child
        elif deep:
            yield from _blocks(child, deep)


def _pictures(block: Tag) -> list[Tag]:
    return [block] if block.css.match(PICTURES) else block.select(PICTURES)


def _picture(picture: Tag, prompt: str, section: Section) -> Slide:
    number = picture.select(".picture-number")[0].get_text()
    title = BeautifulSoup(section.heading, "html.parser")
    title.select(".section-number")[0].replace_with(f"{number}. ")
    content = f'<div class="prompt">{prompt}</div>{picture.select(".explorer, .chart")[0]}'
    return Slide("picture", picture["id"], str(title), content, section.number, picture["id"])
