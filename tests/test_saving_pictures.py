"""Pictures as files: `Picture.save`, and the numbers and PDFs that the site gives."""

import io
from base64 import b64decode
from fractions import Fraction
from xml.etree import ElementTree

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient
from PIL import Image
from pypdf import PdfReader

from lemmabook.pages.explorer import Slider, Toggle, explore
from tests.vector_files import assert_is_a_vector_picture
from tools.site.pictures import STARTUP, Place


def picture(**controls):
    def draw(left, right, **values):
        left.plot([0, 1], [0, 1], color="red")
        left.set_title(" ".join(f"{name} is {value}." for name, value in values.items()))
        right.plot([0, 1], [1, 0], color="blue")
        right.set_title(r"Right, $\lambda$")
        return "A caption."

    return explore(draw, panels=2, size=(3, 2), alt="Two lines.", **controls)


@pytest.fixture(scope="module")
def lines():
    return picture(path=Slider("the step", [0.1, 0.2, 0.1 + 0.2], start=0.2), on=Toggle("lit"))


def test_a_pdf_has_every_panel_at_the_setting_asked_for(lines, tmp_path):
    lines.save(tmp_path / "lines.PDF", path=0.3)
    page = assert_is_a_vector_picture((tmp_path / "lines.PDF").read_bytes())
    assert (page.mediabox.width, page.mediabox.height) == (6 * 72, 2 * 72)
    assert "path is 0.30000000000000004. on is False." in page.extract_text()
    assert "Right" in page.extract_text() and not page.images
    assert [file.name for file in tmp_path.iterdir()] == ["lines.PDF"]


def test_the_panels_stand_side_by_side(lines, tmp_path):
    lines.save(str(tmp_path / "lines.png"))
    pixels = np.array(Image.open(tmp_path / "lines.png").convert("RGB"))
    red, blue = (np.where((pixels == c).all(axis=2))[1] for c in [(255, 0, 0), (0, 0, 255)])
    assert red.max() < pixels.shape[1] / 2 < blue.min()


def test_an_svg_is_the_same_every_time(lines):
    svg = lines.as_file("svg", on=True)
    assert svg == lines.as_file("svg", on=True) != lines.as_file("svg")
    assert ElementTree.fromstring(svg).findall(".//{*}path") and b"date" not in svg


@pytest.mark.parametrize(
    ("values", "wanted", "position"),
    [
        (np.linspace(0, 1, 11), 0.3, 3),
        ([0, 1 / 3], 0.3333, 1),  # as the page shows it
        ([0, -1 / 3], "−0.3333", 1),
        ([0, -1 / 3], "-0.3333", 1),
        ([0, Fraction(1, 3)], 1 / 3, 1),
        ([0, Fraction(1, 3)], "1/3", 1),
        ([1, 1 + 1e-12], 1 + 1e-12, 1),
        ([0, 1e-20, 1e-30], 1e-30, 2),
        ([(1, 2), (3, 4)], (3, 4), 1),
        (["soft", "hard"], "hard", 1),
        ([0, 1 / 3], 0.33, None),
        ([0, 1], 1e-20, None),
        ([0, 1], float("nan"), None),
        ([0, 1], np.arange(2), None),
        ([0, 1], None, None),
    ],
)
def test_a_value_finds_its_position(values, wanted, position):
    assert Slider("label", values).position(wanted) == position


@pytest.mark.parametrize("setting", [{"step": 0.1}, {"path": 0.25}, {"on": "yes"}])
def test_a_wrong_setting_lists_the_controls_and_keeps_the_old_file(lines, tmp_path, setting):
    (old := tmp_path / "old.pdf").write_text("old")
    with pytest.raises(ValueError, match="no control offers") as refusal:
        lines.save(old, **setting)
    assert "path <the step: 0.1, 0.2, 0.3; it starts at 0.2>" in str(refusal.value)
    assert "on <lit: False, True; it starts at False>" in str(refusal.value)
    assert old.read_text() == "old"


def test_a_still_says_that_it_has_no_controls(tmp_path):
    with pytest.raises(ValueError, match="has no controls"):
        picture().save(tmp_path / "still.pdf", n=1)


def test_a_failure_to_draw_keeps_the_old_file(tmp_path):
    (old := tmp_path / "old.svg").write_text("old")
    inverse = explore(lambda axes, n: str(1 / n), alt="Nothing.", n=Slider("n", [1, 0]))
    with pytest.raises(ZeroDivisionError):
        inverse.save(old, n=0)
    assert old.read_text() == "old" and list(tmp_path.iterdir()) == [old]


@pytest.mark.parametrize(
    ("name", "complaint"),
    [("a.webp", "must end in"), ("a", "must end in"), ("absent/a.pdf", "a folder that exists")],
)
def test_a_bad_name_is_refused(lines, tmp_path, name, complaint):
    with pytest.raises(ValueError, match=complaint):
        lines.save(tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_a_failure_to_write_names_the_file_and_not_its_draft(lines, tmp_path):
    (link := tmp_path / "link.svg").symlink_to(tmp_path / "absent" / "target.svg")
    with pytest.raises(FileNotFoundError, match=r"target\.svg"):
        lines.save(link)


def test_a_page_holds_each_image_once(lines):
    assert [lines.static_html.count(image) for image in lines.first.images] == [1, 1]


@pytest.mark.parametrize(
    ("page", "number", "anchor"),
    [
        ("06-boltzmann", "6.2", "figure-6-2"),
        ("20-block", "20.2", "figure-20-2"),
        ("tour", "Tour.2", "figure-tour-2"),
        ("index", "Home.2", "figure-home-2"),
    ],
)
def test_a_picture_is_named_after_its_page(page, number, anchor):
    place = Place(f"book/{page}", 2)
    assert (place.number, place.anchor, place.file) == (number, anchor, f"figures/{page}-2.pdf")


def test_the_builds_kernel_gives_each_kind_of_picture_a_pdf(monkeypatch):
    monkeypatch.setenv("PYTHONSTARTUP", str(STARTUP))
    sources = {
        "office": "from lemmabook.pages.explorer import explore\n"
        "explore(lambda axes: axes.set_title('office') and 'A caption.', alt='Axes.')",
        "audit": "from lemmaformer.auditing.plot import AuditFigure\n"
        "figure = AuditFigure()\nfigure.add_subplot(title='audit')\nfigure",
        "target": "import lemmaformer as lf\nlf.compare(lf.interpolate(abs, dx=1, dy=1, M=2), abs)",
        "feed-forward": "relu = lf.Transformer([[0]], [lf.FeedForward([[-1]], [0], [[1]], [0])])\n"
        "lf.prove(relu, lambda X, Y: Y == X, domain=(-1, 1))",
    }
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, sources.values())])
    NotebookClient(notebook, kernel_name="python3").execute()
    for word, cell in zip(sources, notebook.cells, strict=True):
        pdf = b64decode(cell.outputs[-1].data["application/pdf"])
        assert_is_a_vector_picture(pdf)
        text = PdfReader(io.BytesIO(pdf)).pages[0].extract_text()
        assert word in text.replace("ﬃ", "ffi") and len(pdf) < 60_000
