"""What a picture's PDF must be, for LaTeX and for a publisher."""

import io
import re

from pypdf import PdfReader
from pypdf.generic import DictionaryObject


def _entry(dictionary, key):
    return dictionary.get(key, DictionaryObject()).get_object()


def _with_its_forms(owner, content):
    resources = _entry(owner, "/Resources")
    yield resources, content
    for inner in _entry(resources, "/XObject").values():
        if (inner := inner.get_object())["/Subtype"] == "/Form":
            yield from _with_its_forms(inner, inner.get_data())


def assert_is_a_vector_picture(pdf, has_text=True, has_paths=True):
    """One page of paths and text, with embedded TrueType fonts and no date. Gives that page."""
    (page,) = PdfReader(io.BytesIO(pdf), strict=True).pages
    assert not re.search(rb"/(Creation|Mod)Date", pdf)
    parts = list(_with_its_forms(page.get_object(), page.get_contents().get_data()))
    drawing = b"\n".join(content for _, content in parts)
    # The white grounds of a figure take a few strokes.
    assert (len(re.findall(rb"\d [lc]\s", drawing)) >= 10) == has_paths
    assert bool(re.search(rb"T[jJ]\s", drawing)) == has_text
    fonts = [font for resources, _ in parts for font in _entry(resources, "/Font").values()]
    assert bool(fonts) == has_text
    for font in (font.get_object() for font in fonts):
        assert font["/Subtype"] == "/Type0"
        assert "/FontFile2" in font["/DescendantFonts"][0].get_object()["/FontDescriptor"]
    return page
