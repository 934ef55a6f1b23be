"""Shaped text as outlines in a PDF. Matplotlib lists the machine's fonts on first use."""

from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

_UNITS = 1000  # to the em
_BEARING = 0.05  # ems after the last letter's ink


def font_with(character: str) -> Path | None:
    """A font on this machine that has it."""
    return next((file for file in _fonts() if has(file, character)), None)


def has(font: Path, character: str) -> bool:
    from matplotlib.font_manager import get_font

    return get_font(font).get_char_index(ord(character)) != 0


def width(font: Path, text: str) -> float:
    """At a size of one point."""
    return _shaped(font, text)[0]


def draw(canvas: Any, font: Path, text: str, origin: tuple[float, float], size: float) -> None:
    """The text is stored with its outlines, so that it can be searched and copied."""
    canvas.addLiteral(f"/Span <</ActualText <FEFF{text.encode('utf-16-be').hex()}>>> BDC")
    canvas.saveState()
    canvas.transform(size / _UNITS, 0, 0, size / _UNITS, *origin)
    canvas.addLiteral(_shaped(font, text)[1])
    canvas.restoreState()
    canvas.drawString(*origin, " ")
    canvas.addLiteral("EMC")


@lru_cache(maxsize=256)
def _shaped(font: Path, text: str) -> tuple[float, str]:
    """The width, and the PDF operators that fill the letters."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    vertices, codes = text_to_path.get_text_path(FontProperties(fname=font), text, ismath=False)
    points = np.asarray(vertices) * (_UNITS / text_to_path.FONT_SCALE)
    operators = " ".join(_operators(points.tolist(), list(codes)))
    return float(points[:, 0].max(initial=0)) / _UNITS + _BEARING, operators and f"{operators} f"


def _operators(points: list[list[float]], codes: list[Any]) -> Iterator[str]:
    from matplotlib.path import Path as Outline

    steps = {Outline.MOVETO: "m", Outline.LINETO: "l", Outline.CURVE3: "c", Outline.CURVE4: "c"}
    index = 0
    while index < len(points):
        code = codes[index]
        taken = points[index : index + Outline.NUM_VERTICES_FOR_CODE[code]]
        if code == Outline.CURVE3:  # PDF has only cubic curves
            (x, y), ends = taken[0], (points[index - 1], taken[1])
            taken = [*([(u + 2 * x) / 3, (v + 2 * y) / 3] for u, v in ends), taken[1]]
        if code in steps:  # filling closes each contour
            yield from (f"{x:.0f} {y:.0f}" for x, y in taken)
            yield steps[code]
        index += Outline.NUM_VERTICES_FOR_CODE[code]


@cache
def _fonts() -> list[Path]:
    from matplotlib.font_manager import fontManager

    upright = {
        Path(font.fname)
        for font in fontManager.ttflist
        if (font.style, font.weight) == ("normal", 400) and "Last Resort" not in font.name
    }
    return sorted(file for file in upright if file.exists())
