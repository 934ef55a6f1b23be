"""Which cells of a work are photograph, and which of those are its subject."""

import numpy as np

from descriptors.arrays import Array, Box
from descriptors.kernels import kernel

INK_CONTRAST = 24  # grey levels
INK_SHARE = 0.55


@kernel
def drawn(grey: Array, cell: int) -> Array:
    """Whether each cell is mostly one or two flat tones, as text, logos and rules are.

    `grey` must be sampled without smoothing, which would blend ink with paper.
    """
    flags = np.zeros((grey.shape[0] // cell, grey.shape[1] // cell), np.bool_)
    for row in range(flags.shape[0]):
        for column in range(flags.shape[1]):
            block = grey[row * cell : (row + 1) * cell, column * cell : (column + 1) * cell]
            low, high, extreme = 255, 0, 0
            for value in block.flat:
                low, high = min(low, value), max(high, value)
            slack = 1 + (high - low) // 14
            for value in block.flat:
                extreme += value <= low + slack or value >= high - slack
            flags[row, column] = high - low >= INK_CONTRAST and extreme >= INK_SHARE * cell * cell
    return flags


def drawn_share(grey: Array) -> float:
    """Of a whole picture's cells that are not blank, the share that is text or graphics."""
    step = max(1, round((grey.size / 30_000) ** 0.5))
    small = np.ascontiguousarray(grey[::step, ::step])
    flags = drawn(small, 8)
    blocks = small[: 8 * flags.shape[0], : 8 * flags.shape[1]].reshape(len(flags), 8, -1, 8)
    return float(flags.sum() / max(1, (np.ptp(blocks, axis=(1, 3)) > 4).sum()))


def prominence(colours: Array, inside: Array) -> Array:
    """How much each cell is the subject: central, and of a colour that the rim does not have.

    colours: (rows, columns, 3) float32 mean colours. inside: the cells that count.
    """
    padded = np.pad(inside, 1)
    core = padded[:-2, 1:-1] & padded[2:, 1:-1] & padded[1:-1, :-2] & padded[1:-1, 2:]
    rim = colours[inside & ~core]
    squared = (colours**2).sum(axis=2)[..., None] - 2 * colours @ rim.T + (rim**2).sum(axis=1)
    distinct = np.sqrt(np.maximum(squared.min(axis=2), 0))
    y, x = (np.linspace(-1, 1, side) for side in inside.shape)
    central = np.exp(-3 * (y[:, None] ** 2 + x**2))
    return np.asarray(inside * central * (np.minimum(distinct, 50) + 2))


def agreeing_box(same: Array, lost: Array) -> Box | None:
    """The cells that remain without the margins in which nothing agrees, if there are any."""
    if lost.mean() < 0.08 or same.sum() < 20:
        return None
    spans = []
    for axis in (0, 1):
        counts, differing = same.sum(axis=axis), lost.mean(axis=axis)
        start, last = np.flatnonzero(counts > 0.2 * counts.max())[[0, -1]].tolist()
        # A margin that is blank in both pictures still belongs to the copy.
        spans.append(
            (
                start if start and differing[:start].mean() > 0.3 else 0,
                last + 1
                if differing[last + 1 :].sum() > 0.3 * (len(counts) - last - 1)
                else len(counts),
            )
        )
    (left, right), (top, bottom) = spans
    return (left, top, right, bottom) if (right - left) * (bottom - top) < 0.9 * same.size else None


def has_seam(grey: Array, box: Box, cell: int) -> bool:
    """Whether a straight edge runs along one of the box's inner sides, as in a picture of panels."""
    left, top, right, bottom = np.multiply(box, cell).tolist()
    for strip, sides in (grey[top:bottom].T, (left, right)), (grey[:, left:right], (top, bottom)):
        for side in sides:
            if 0 < side < len(strip):
                lines = strip[max(0, side - cell - 6) : side + cell + 6]
                steps = np.quantile(np.abs(lines[2:] - lines[:-2]), 0.4, axis=1)
                if (steps[3:-3] > 2.5 * np.maximum(steps[:-6], steps[6:]) + 3).any():
                    return True
    return False


@kernel
def own_outline(work: Array, query: Array, same: Array, lost: Array) -> tuple[int, int]:
    """Where the pictures stop agreeing: how often the work has the edge, out of how many.

    A sticker on a copy brings its own edge. A product on a shared backdrop, or a photo in a shared
    frame, has its edge in the work. It walks left and right; transpose all four for up and down.
    """
    cell, own, crossings = len(work) // len(same), 0, 0
    for row in range(same.shape[0]):
        for column in range(same.shape[1]):
            for way in (-1, 1):
                if not 0 <= column + 2 * way < same.shape[1]:
                    continue
                if (
                    not same[row, column]
                    or same[row, column + way]
                    or not lost[row, column + 2 * way]
                ):
                    continue
                for y in range(row * cell + 1, (row + 1) * cell, 2):
                    a, b, usual = _first_difference(
                        work[y], query[y], column * cell + cell // 2, way, cell
                    )
                    if a or b:
                        own, crossings = own + (a > 0.5 * b and a > 8 + 2 * usual), crossings + 1
    return own, crossings


@kernel
def _first_difference(
    work: Array, query: Array, x: int, way: int, cell: int
) -> tuple[float, float, float]:
    """Both steepnesses where they first clearly differ, or zeros, and the work's mean until then."""
    most, found, total = 0.0, (0.0, 0.0, 0.0), 0.0
    for step in range(2 * cell):
        at = x + way * step
        a, b = float(work[at + 1] - work[at - 1]), float(query[at + 1] - query[at - 1])
        if abs(a - b) < most:
            break
        if abs(a - b) > 5 + 0.3 * min(abs(a), abs(b)):
            most, found = abs(a - b), (abs(a), abs(b), total / max(step, 1))
        else:
            total += abs(a)
    return found
