"""What the query shows at the work's edge.

An edit cannot add to a scene. So where a copy reaches the work's edge, it ends or there is a seam,
while another photograph carries straight on.
"""

from typing import NamedTuple

import numpy as np

from descriptors.arrays import Array, Size
from descriptors.copies import geometry
from descriptors.picture import Picture, size_of

STRETCHES, SAMPLES = 4, 16  # of each side, and in each stretch
STEPS = np.array([-6.0, -2.0, 2.0])  # canvas pixels outwards from the edge


class Outline(NamedTuple):
    """Shares of the work's perimeter."""

    framed: float  # the query ends there too, or has a seam
    continued: float  # the scene goes on beyond it


def inspect_outline(work: Size, query: Picture, transform: Array, pixel: float) -> Outline:
    """`pixel` is the size of a canvas pixel in the work."""
    corners = geometry.corners(work)
    along = (np.arange(STRETCHES * SAMPLES) + 0.5)[:, None] / (STRETCHES * SAMPLES)
    edge = corners[:, None] + along * (np.roll(corners, -1, axis=0) - corners)[:, None]
    outwards = np.array([(0, -1), (1, 0), (0, 1), (-1, 0)])[:, None]
    points = (edge + (STEPS * pixel)[:, None, None, None] * outwards).reshape(-1, 2)
    ahead = points @ transform[2, :2] + transform[2, 2] > 1e-3
    at = np.full_like(points, -1)
    at[ahead] = geometry.mapped(transform, points[ahead]) / query.size
    shape = len(STEPS), 4 * STRETCHES, SAMPLES
    seen = ((at >= 0) & (at <= 1)).all(axis=1).reshape(shape)
    columns, rows = (np.clip(at, 0, 1 - 1e-9) * size_of(query.grey)).astype(int).T
    deep, inner, outer = query.grey[rows, columns].astype(np.float32).reshape(shape)

    ends = (seen[1] & ~seen[2]).mean(axis=1) > 0.7
    crosses = seen.all(axis=(0, 2))
    step, usual = np.abs(outer - inner).mean(axis=1), np.abs(inner - deep).mean(axis=1)
    blank = outer.std(axis=1) < np.maximum(0.5, 0.2 * inner.std(axis=1))
    seam = (step > 1.8 * usual + 4) | blank
    return Outline(float((ends | crosses & seam).mean()), float((crosses & ~seam).mean()))
