"""Work a page's live cells as a reader does, for the site's tests and the benchmark."""

from dataclasses import dataclass

from playwright.sync_api import Locator, Page, expect

PATIENCE = 300_000  # milliseconds, for a slow check on a busy machine
# A table or a matrix carries the text form that the notebook stores for it.
OUTPUT_AS_TEXT = """output => [...output.querySelectorAll(":scope > :not(button)")]
  .map(part => part.dataset.text ?? part.textContent)"""


@dataclass(frozen=True)
class CellOnPage:
    box: Locator

    @classmethod
    def at(cls, page: Page, place: int) -> "CellOnPage":
        """`place` counts the notebook's code cells, shown or not."""
        return cls(page.locator(f".live-{place}"))

    @classmethod
    def exercise(cls, page: Page) -> "CellOnPage":
        return cls(page.locator(".live.tag_exercise").first)

    @property
    def editor(self) -> Locator:
        return self.box.get_by_role("textbox")

    @property
    def status(self) -> Locator:
        return self.box.get_by_role("status")

    @property
    def output(self) -> Locator:
        return self.box.locator(".live-output")

    @property
    def code(self) -> str:
        self.box.scroll_into_view_if_needed()
        return "\n".join(self.editor.locator(".cm-line").all_text_contents())

    @property
    def slow(self) -> bool:
        """Whether the page warns that it takes many minutes."""
        return self.box.locator(".live-caution").count() > 0

    def button(self, name: str) -> Locator:
        return self.box.get_by_role("button", name=name, exact=True)

    def write(self, code: str) -> None:
        self.editor.press("ControlOrMeta+a")
        self.editor.evaluate(
            """(editor, code) => {
              const clipboardData = new DataTransfer();
              clipboardData.setData("text/plain", code);
              editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
            }""",
            code,
        )

    def add_cell(self, code: str) -> "CellOnPage":
        """The new cell, known as the one directly below this."""
        self.button("Add cell").click()
        added = CellOnPage(self.box.locator("xpath=following-sibling::*[1]"))
        added.write(code)
        return added

    def start(self, code: str | None = None) -> None:
        if code is not None:
            self.write(code)
        self.button("Run").click()

    def result(self) -> str:
        """Wait for the run to end, and give all that it showed."""
        expect(self.button("Run")).to_be_enabled(timeout=PATIENCE * (12 if self.slow else 1))
        return "".join(self.output.evaluate(OUTPUT_AS_TEXT))

    def run(self, code: str | None = None) -> str:
        self.start(code)
        return self.result()
