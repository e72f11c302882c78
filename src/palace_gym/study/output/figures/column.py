"""A figure as wide as a column of a paper, filled from the top. Its text is also legible on a phone.

Lengths are in points. Matplotlib's own layout would draw each figure several times.
"""

import io
import math
import textwrap
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, BboxTransformTo, ScaledTranslation

INK, FAINT, RULE = "#1c2433", "#59637b", "#e4e7ee"

_WIDTH = 3.25 * 72  # the narrowest column in common use
_MARGIN = 2
_SIZE, _LINE = 7.5, 9.5
_ROW = 12  # for a method with a name of one line
_WIDEST_NAME = 104
_BETWEEN_PANELS = 16
_KEY = 16  # the sample of a line in a legend
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,  # publishers refuse Type 3; each face that is embedded takes a tenth of a second
    "font.size": _SIZE,
    "font.sans-serif": ["Arial", "Helvetica", "Liberation Sans", "DejaVu Sans"],
    "axes.axisbelow": True,
    "axes.edgecolor": RULE,
    "grid.color": RULE,
    "text.color": INK,
    "lines.markersize": 3.5,
    "lines.linewidth": 1.2,
    **dict.fromkeys(("xtick.major.size", "ytick.major.size"), 0),
    **dict.fromkeys(("xtick.labelcolor", "ytick.labelcolor"), FAINT),
    **dict.fromkeys(("axes.spines.top", "axes.spines.right", "axes.spines.left"), False),
}


@contextmanager
def figure_style() -> Iterator[None]:
    """Whatever the user's own settings are."""
    defaults = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"}
    with matplotlib.rc_context(defaults | _STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # in the report, the reader's fonts draw it
        yield


class Column:
    """Use it within `figure_style`. All its text passes through `shorten`."""

    def __init__(self, shorten: Callable[[str], str]) -> None:
        self._shorten = shorten
        self._figure = figure = Figure()
        top_left = ScaledTranslation(0, 1, BboxTransformTo(figure.bbox))
        self._points = Affine2D().scale(1 / 72, -1 / 72) + figure.dpi_scale_trans + top_left
        self._y: float = _MARGIN
        self._boxes: dict[Axes, tuple[float, float, float, float]] = {}  # left, top, width and height

    def write(self, text: str, color: str = INK) -> None:
        for line in self._wrapped(text, _WIDTH - 2 * _MARGIN, most=5):
            self._put(line, _MARGIN, self._y, color=color)
            self._y += _LINE
        self._y += 3

    def plot(self, x_name: str, y_name: str) -> Axes:
        self.write(y_name, color=FAINT)
        left = 30
        axes = self._axes(left, self._y + 2, _WIDTH - left - 8, 112)
        axes.grid(axis="y")
        self._y += 127
        self._y += self._name_below(axes, x_name)
        return axes

    def rows(self, labels: Sequence[str], names: Sequence[str]) -> list[Axes]:
        """A panel for each name, side by side, with a row for each label."""
        wrapped = [self._wrapped(label, _WIDEST_NAME, most=3) for label in labels]
        left = _MARGIN + max(_width(line) for lines in wrapped for line in lines) + 7
        row = _ROW + _LINE * (max(map(len, wrapped)) - 1)
        for number, lines in enumerate(wrapped):
            top = self._y + row * (number + 0.5) - _LINE * len(lines) / 2
            for count, line in enumerate(lines):
                self._put(line, left - 7, top + count * _LINE, ha="right")
        pitch = (_WIDTH - 10 - left + _BETWEEN_PANELS) / len(names)
        panels = [
            self._axes(left + number * pitch, self._y, pitch - _BETWEEN_PANELS, row * len(labels))
            for number in range(len(names))
        ]
        for axes in panels:
            axes.set(yticks=[], ylim=(len(labels) - 0.5, -0.5))
            axes.grid(axis="x")
        self._y += row * len(labels) + 13
        self._y += max(self._name_below(axes, name) for axes, name in zip(panels, names, strict=True))
        return panels

    def legend(self, lines: Mapping[str, Line2D]) -> None:
        whole = _WIDTH - 2 * _MARGIN
        widest = max((_width(self._shorten(label)) for label in lines), default=0) + _KEY + 6
        across = max(1, math.floor(whole / widest))
        entries = list(lines.items())
        for first in range(0, len(entries), across):
            height = _LINE
            for number, (label, line) in enumerate(entries[first : first + across]):
                left = _MARGIN + number * whole / across
                key = Line2D([left, left + 6, left + 12], [self._y + _LINE / 2] * 3, markevery=[1])
                key.update_from(line)
                key.set(transform=self._points, clip_on=False)
                self._figure.add_artist(key)
                for count, text in enumerate(self._wrapped(label, whole - _KEY, most=3)):
                    self._put(text, left + _KEY, self._y + count * _LINE)
                    height = max(height, (count + 1) * _LINE)
            self._y += height
        self._y += 3

    def files(self, salt: str) -> tuple[str, bytes]:
        """As SVG and as PDF. The same figure always gives the same bytes."""
        height = self._y
        self._figure.set_size_inches(_WIDTH / 72, height / 72)
        for axes, (left, top, width, tall) in self._boxes.items():
            axes.set_position((left / _WIDTH, 1 - (top + tall) / height, width / _WIDTH, tall / height))
        svg = io.StringIO()
        pdf = io.BytesIO()
        with matplotlib.rc_context({"svg.hashsalt": salt}):
            self._figure.savefig(
                svg, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
            )
        self._figure.savefig(
            pdf, format="pdf", metadata=dict.fromkeys(("Creator", "Producer", "CreationDate"))
        )
        return svg.getvalue()[svg.getvalue().index("<svg") :], pdf.getvalue()

    def _axes(self, left: float, top: float, width: float, height: float) -> Axes:
        axes = self._figure.add_axes((0, 0, 1, 1))
        self._boxes[axes] = (left, top, width, height)
        return axes

    def _name_below(self, axes: Axes, name: str) -> float:
        """Returns the height that it takes."""
        left, _, width, _ = self._boxes[axes]
        lines = self._wrapped(name, width + _BETWEEN_PANELS - 8, most=4)
        for count, line in enumerate(lines):
            self._put(line, left + width / 2, self._y + count * _LINE, ha="center", color=FAINT)
        return len(lines) * _LINE + 5

    def _put(self, line: str, x: float, top: float, **style: Any) -> None:
        self._figure.text(x, top + _SIZE, line, transform=self._points, **style)

    def _wrapped(self, text: str, room: float, most: int) -> list[str]:
        """With nothing that XML cannot hold. Of a text that is too long, the middle is left out."""
        text = "".join(letter if letter.isprintable() else " " for letter in self._shorten(text))
        letters = min(len(text), math.ceil(1.1 * len(text) * room / (_width(text) or 1)))
        while True:
            lines = textwrap.wrap(text, max(1, letters)) or [""]
            if letters <= 1 or all(_width(line) <= room for line in lines):
                return lines if len(lines) <= most else [*lines[: most - 1], f"…{lines[-1][1:]}"]
            letters -= 1


def _width(text: str) -> float:
    return text_to_path.get_text_width_height_descent(text, FontProperties(), ismath=False)[0]
