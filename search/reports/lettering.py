"""Text in any script for a PDF. It is drawn as it stands: there is no markup to escape from.

ReportLab embeds DejaVu Sans for the alphabets. It cannot join or reorder letters, so Matplotlib,
which brings DejaVu and a shaping engine, turns the other scripts into outlines. If no font here has
a letter, Chinese, Japanese and Korean are left to the reader's fonts, and any other is numbered.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
from reportlab.lib.colors import Color, black
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import Flowable

from search.reports import outlines

REGULAR, BOLD, MONO = "DejaVuSans", "DejaVuSans-Bold", "DejaVuSansMono"
LEADING = 1.4
_FOLDER = Path(matplotlib.get_data_path()) / "fonts/ttf"
_CJK_FONTS = {"HeiseiKakuGo-W5": "shift_jis", "STSong-Light": "gbk", "HYGothic-Medium": "euc_kr"}
_JOINERS = "\u200c\u200d"
_WORD = re.compile(r"\S+ ?")

for _name in (REGULAR, BOLD, MONO):
    pdfmetrics.registerFont(TTFont(_name, _FOLDER / f"{_name}.ttf"))
for _name in _CJK_FONTS:
    pdfmetrics.registerFont(UnicodeCIDFont(_name))


class Run(NamedTuple):
    font: str | Path  # a registered font, or the file to take outlines from
    text: str

    def width(self, size: float) -> float:
        if isinstance(self.font, Path):
            return outlines.width(self.font, self.text) * size
        return float(pdfmetrics.stringWidth(self.text, self.font, size))


class Text(Flowable):  # type: ignore[misc]
    """One paragraph, wrapped to the width that it is given."""

    def __init__(
        self, text: str, size: float = 9, font: str = REGULAR, colour: Color = black
    ) -> None:
        super().__init__()
        self._text = " ".join(unicodedata.normalize("NFC", text).split())
        self._size, self._font, self._colour = size, font, colour
        self._lines: list[str] = []
        self.width = -1.0

    def wrap(self, width: float, _: float) -> tuple[float, float]:
        if width != self.width:  # a table asks many times
            self.width, self._lines = width, list(self._wrapped(width))
            self.height = len(self._lines) * self._size * LEADING
        return self.width, self.height

    def split(self, width: float, height: float) -> list["Text"]:
        self.wrap(width, height)
        fitting = int(height // (self._size * LEADING))
        if not 0 < fitting < len(self._lines):
            return [self] if fitting else []
        halves = self._lines[:fitting], self._lines[fitting:]
        return [Text("".join(half), self._size, self._font, self._colour) for half in halves]

    def draw(self) -> None:
        canvas: Any = self.canv
        canvas.setFillColor(self._colour)
        for number, line in enumerate(self._lines):
            x, y = 0.0, self.height - self._size * (1 + number * LEADING)
            for run in _runs(line, self._font):
                if isinstance(run.font, Path):
                    outlines.draw(canvas, run.font, run.text, (x, y), self._size)
                else:
                    canvas.setFont(run.font, self._size)
                    canvas.drawString(x, y, run.text)
                x += run.width(self._size)

    def _wrapped(self, width: float) -> Iterator[str]:
        line, used = "", 0.0
        for word in _WORD.findall(self._text):
            for piece in word if self._width(word) > width else [word]:
                needed = self._width(piece)
                if line and used + needed > width:
                    yield line
                    line, used = "", 0.0
                line, used = line + piece, used + needed
        yield line

    def _width(self, text: str) -> float:
        return sum(run.width(self._size) for run in _runs(text, self._font))


def _runs(line: str, font: str) -> list[Run]:
    letters = [_letter(character, font) for character in line]
    # What stands between two letters of a shaped script is shaped with them, to keep its order.
    previous = None
    for index, letter in enumerate(letters):
        if isinstance(letter.font, Path):
            if previous is not None and letters[previous].font == letter.font:
                between = range(previous + 1, index)
                if all(outlines.has(letter.font, line[i]) for i in between):
                    letters[previous + 1 : index] = [Run(letter.font, line[i]) for i in between]
            previous = index
        elif line[index].isalpha() or (letter.text != line[index] and line[index] not in _JOINERS):
            previous = None
    grouped = groupby(letters, lambda letter: letter.font)
    return [Run(key, "".join(letter.text for letter in group)) for key, group in grouped]


@lru_cache(maxsize=8192)
def _letter(character: str, font: str) -> Run:
    # Invisible characters, such as direction overrides, could disguise an address.
    if not unicodedata.category(character).startswith("C"):
        right_to_left = unicodedata.bidirectional(character) in ("R", "AL")
        for name in (font, REGULAR):
            if ord(character) in _glyphs(name):
                return Run(_FOLDER / f"{REGULAR}.ttf" if right_to_left else name, character)
        if file := outlines.font_with(character):
            return Run(file, character)
        for name, encoding in _CJK_FONTS.items():
            if character.encode(encoding, "ignore"):
                return Run(name, character)
    return Run(font, "" if character in _JOINERS else f"[U+{ord(character):04X}]")


@cache
def _glyphs(font: str) -> frozenset[int]:
    # ReportLab writes only 16-bit characters into the map by which text is copied.
    return frozenset(code for code in pdfmetrics.getFont(font).face.charToGlyph if code <= 0xFFFF)
