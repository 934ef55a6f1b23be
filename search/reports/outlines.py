"""Shaped text as outlines in a PDF. Matplotlib lists the machine's fonts on first use."""

from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from reportlab.pdfgen.canvas import FILL_NON_ZERO


def font_with(character: str) -> Path | None:
    """A font on this machine that has it."""
    return next((file for file in _fonts() if has(file, character)), None)


def has(font: Path, character: str) -> bool:
    from matplotlib.font_manager import get_font

    return get_font(font).get_char_index(ord(character)) != 0


def width(font: Path, text: str) -> float:
    """At a size of one point."""
    return float(_shaped(font, text).vertices[:, 0].max(initial=0)) + 0.05


def draw(canvas: Any, font: Path, text: str, origin: tuple[float, float], size: float) -> None:
    """The text is stored with its outlines, so that it can be searched and copied."""
    drawn = canvas.beginPath()
    for curve, code in _shaped(font, text).iter_bezier():
        points = curve.control_points * size + origin
        if len(points) == 3:  # PDF has only cubic curves
            points = (points[[0, 0, 2, 2]] + 2 * points[[0, 1, 1, 2]]) / 3
        if len(points) == 4:
            drawn.curveTo(*points[1:].ravel().tolist())
        else:
            (drawn.moveTo if code == 1 else drawn.lineTo)(*points[-1].tolist())
    canvas.addLiteral(f"/Span <</ActualText <FEFF{text.encode('utf-16-be').hex()}>>> BDC")
    canvas.drawPath(drawn, stroke=0, fill=1, fillMode=FILL_NON_ZERO)
    canvas.drawString(*origin, " ")
    canvas.addLiteral("EMC")


@lru_cache(maxsize=512)
def _shaped(font: Path, text: str) -> Any:
    from matplotlib.font_manager import FontProperties
    from matplotlib.path import Path as Outline
    from matplotlib.textpath import text_to_path

    points, codes = text_to_path.get_text_path(FontProperties(fname=font), text, ismath=False)
    outline = Outline(points, codes)
    return Outline(outline.vertices / text_to_path.FONT_SCALE, codes)


@cache
def _fonts() -> list[Path]:
    from matplotlib.font_manager import fontManager

    upright = {
        Path(font.fname)
        for font in fontManager.ttflist
        if (font.style, font.weight) == ("normal", 400) and "Last Resort" not in font.name
    }
    return sorted(file for file in upright if file.exists())
