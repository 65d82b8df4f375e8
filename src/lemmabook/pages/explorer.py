"""Pictures with controls: live under a kernel, and drawn in advance for the static site."""

import json
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from itertools import product
from numbers import Real
from pathlib import Path
from typing import Any

from lemmabook.pages import saving
from lemmabook.pages.display import with_minus_signs
from lemmabook.pages.frames import Draw, Frame, draw_frame, panel_size

STATIC_VARIABLE = "LEMMAFORMER_STATIC"  # the book's build sets this


class Slider:
    """A control over a finite list of values. `start` is one of them, by default the first."""

    def __init__(self, label: str, values: Iterable[Any], start: Any = None) -> None:
        self.label, self.values = label, list(values)
        if len(self.values) < 2 or (start is not None and start not in self.values):
            raise ValueError(f"slider {label!r} needs two or more values, with `start` among them")
        self.start = 0 if start is None else self.values.index(start)
        names = (f"{v:.4g}" if isinstance(v, float) else str(v) for v in self.values)
        self.names = list(map(with_minus_signs, names))

    def position(self, wanted: Any) -> int | None:
        """Of a value, give or take rounding, or else of the one that the page shows so."""
        tests = (
            [_is_scalar(wanted) and value == wanted for value in self.values],
            [_is_close(value, wanted) for value in self.values],
            [name == with_minus_signs(str(wanted)) for name in self.names],
            [_is_close(_as_number(name), wanted) for name in self.names],
        )
        return next((passed.index(True) for passed in tests if any(passed)), None)

    def __repr__(self) -> str:
        words = isinstance(self.values[0], str)
        shown = [repr(v) for v in self.values] if words else self.names
        listed = f"{', '.join(shown)}; it starts at {shown[self.start]}".replace("−", "-")
        return f"<{self.label}: {listed}>"


def _is_scalar(value: Any) -> bool:
    return not getattr(value, "ndim", 0)


def _is_close(value: Any, wanted: Any) -> bool:
    return isinstance(value, Real) and isinstance(wanted, Real) and math.isclose(value, wanted)


def _as_number(name: str) -> float | None:
    try:
        return float(name.replace("−", "-"))
    except ValueError:
        return None


class Toggle(Slider):
    """A checkbox."""

    def __init__(self, label: str, start: bool = False) -> None:
        super().__init__(label, [False, True], start)


@dataclass(frozen=True)
class Picture:
    """Displays itself as a cell's result."""

    draw: Draw
    alt: str  # of the whole picture
    panels: int
    size: tuple[float, float]
    controls: dict[str, Slider]
    panel_alts: tuple[str, ...] = ()
    stills: tuple[tuple[int, ...], ...] = ()  # the controls' positions, for print.js

    def frame(self, positions: Iterable[int]) -> Frame:
        """The picture with each control at the given position in its list."""
        return draw_frame(self.draw, self.size, self.panels, self._values(positions))

    def _values(self, positions: Iterable[int]) -> dict[str, Any]:
        pairs = zip(self.controls.items(), positions, strict=True)
        return {name: control.values[position] for (name, control), position in pairs}

    def save(self, path: str | os.PathLike[str], /, **setting: Any) -> None:
        """Write a PDF, SVG or PNG file, as the name ends, with the panels side by side.

        Each keyword sets a control to one of its values, and the others stay at their start.
        The picture's `controls` has their names and values.
        """
        path = Path(path).expanduser()
        saving.write(path, self.as_file(saving.kind_of(path), **setting))

    def as_file(self, kind: str, /, **setting: Any) -> bytes:
        values = self._values(_positions(setting, self.controls))
        return saving.draw_file(self.draw, self.size, self.panels, values, kind)

    @cached_property
    def first(self) -> Frame:
        return self.frame(control.start for control in self.controls.values())

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        if os.environ.get(STATIC_VARIABLE):
            bundle = {"text/html": self.static_html}
        elif self.controls:
            bundle = self.widget()._repr_mimebundle_()
        else:
            bundle = {"text/html": self._html(self.first)}
        return bundle | {"text/plain": repr(self)}

    def __repr__(self) -> str:
        return f"[Picture: {self.alt}] {self.first.caption}"

    def _html(self, frame: Frame) -> str:
        width, height = (round(96 * inches) for inches in self.size)
        # One description of several panels is read out once.
        alts = self.panel_alts or (self.alt, *[""] * (self.panels - 1))
        images = "".join(
            f'<img src="{image}" alt="{escape(alt)}" width="{width}" height="{height}" '
            'style="max-width:100%;height:auto">'
            for image, alt in zip(frame.images, alts, strict=True)
        )
        return (
            f'<div class="panels">{images}</div>'
            f'<p class="readout" aria-live="polite">{escape(frame.caption)}</p>'
        )

    def widget(self) -> Any:
        import ipywidgets

        view = ipywidgets.HTML(self._html(self.first))
        inputs = [
            ipywidgets.Checkbox(bool(control.start), description=control.label)
            if isinstance(control, Toggle)
            else ipywidgets.SelectionSlider(
                options=[(name, position) for position, name in enumerate(control.names)],
                value=control.start,
                description=control.label,
                style={"description_width": "initial"},
                layout={"width": "min(100%, 36em)"},
            )
            for control in self.controls.values()
        ]

        def redraw(_: Any) -> None:
            try:
                view.value = self._html(self.frame(int(item.value) for item in inputs))
            except Exception as error:  # ipywidgets would hide it, and leave a stale picture
                view.value = f"<pre>{escape(repr(error))}</pre>"

        for item in inputs:
            item.observe(redraw, "value")
        return ipywidgets.VBox([*inputs, view])

    @cached_property
    def static_html(self) -> str:
        """Plain inputs and every frame, for book/_static/explorer.js to bring to life."""
        controls = list(self.controls.values())
        if not controls:
            return f'<div class="explorer">{self._html(self.first)}</div>'
        start = tuple(control.start for control in controls)
        images = {image: n for n, image in enumerate(dict.fromkeys(self.first.images))}
        frames = {}
        for positions in product(*(range(len(control.values)) for control in controls)):
            frame = self.first if positions == start else self.frame(positions)
            shown = [images.setdefault(image, len(images)) for image in frame.images]
            frames[",".join(map(str, positions))] = {"images": shown, "caption": frame.caption}
        # The first frame's images are in the page already, and explorer.js reads them there.
        others = [None if image in self.first.images else image for image in images]
        data = {"images": others, "frames": frames, "names": [c.names for c in controls]}
        payload = json.dumps(data | {"stills": self.stills}).replace("<", "\\u003c")
        return (
            f'<div class="explorer"><div class="controls">{"".join(map(_input, controls))}</div>'
            f'{self._html(self.first)}<script type="application/json">{payload}</script></div>'
        )


def _input(control: Slider) -> str:
    label = f"<span>{escape(control.label)}</span>"
    if isinstance(control, Toggle):
        checked = " checked" if control.start else ""
        return f'<label class="switch"><input type="checkbox"{checked}>{label}</label>'
    return (
        f'<label class="slider">{label}<input type="range" min="0" '
        f'max="{len(control.values) - 1}" value="{control.start}">'
        f"<output>{escape(control.names[control.start])}</output></label>"
    )


def _positions(setting: Mapping[str, Any], controls: Mapping[str, Slider]) -> tuple[int, ...]:
    positions = {name: control.start for name, control in controls.items()}
    for name, value in setting.items():
        if name not in controls or (position := controls[name].position(value)) is None:
            offered = "".join(f"\n  {key} {control!r}" for key, control in controls.items())
            raise ValueError(
                f"{name}={value!r} is a setting which no control offers. "
                + (f"The controls are:{offered}" if controls else "This picture has no controls.")
            )
        positions[name] = position
    return tuple(positions.values())


def explore(
    draw: Draw,
    /,
    *,
    alt: str | Sequence[str],
    summary: str | None = None,
    panels: int = 1,
    size: tuple[float, float] | None = None,
    stills: Iterable[Mapping[str, Any]] = (),
    **controls: Slider,
) -> Picture:
    """A picture from `draw(*axes, **values)`, which returns its caption as plain text.

    `alt` describes each panel for a reader who cannot see it. `summary` is the picture's text
    form, by default those descriptions in a row. `size` is one panel's width and height in inches.

    Paper shows the start, and each end of each control. `stills` adds the other settings that the
    text discusses. A control that a setting leaves out stays at its start.
    """
    panel_alts = () if isinstance(alt, str) else tuple(alt)
    if not isinstance(alt, str) and len(panel_alts) != panels:
        raise ValueError(f"alt needs one description for each of {panels} panels, not {len(alt)}")
    whole = summary or (alt if isinstance(alt, str) else " ".join(panel_alts))
    printed = tuple(_positions(setting, controls) for setting in stills)
    size = size or panel_size(panels)
    picture = Picture(draw, whole, panels, size, controls, panel_alts, printed)
    # Draw now, because Jupyter shows an error in a display method but lets the cell pass.
    _ = picture.static_html if os.environ.get(STATIC_VARIABLE) else picture.first
    return picture
