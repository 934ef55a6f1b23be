"""Laying the query over the work, to a small fraction of a pixel."""

from functools import cached_property

import cv2
import numpy as np

from descriptors.arrays import Array, Size
from descriptors.copies import content, geometry
from descriptors.copies.cells import CELL, LEVELS, Cells, compare_cells, pyramid
from descriptors.kernels import kernel
from descriptors.picture import Picture, resized, size_of

LARGEST_CANVAS, SMALLEST_CANVAS = 100_000, 20_000  # pixels
SETTLED = 0.3  # pixels; a smaller correction is not worth resampling for
MAX_STEPS = 6


class Overlay:
    """The part that both pictures show, on one canvas at the lower of their two resolutions."""

    def __init__(
        self, work: Picture, query: Picture, transform: Array, region: Array, negative: bool
    ) -> None:
        low, high = region.min(axis=0), region.max(axis=0)
        reach = np.linalg.norm(geometry.jacobian(transform, region.mean(axis=0)), axis=0)
        work_density, query_density = (len(p.pixels) / p.size[1] for p in (work, query))
        # Pixels for each pixel of the full-size work, along its two axes.
        shared = np.minimum(work_density, reach * query_density)
        pixels = geometry.area(region) * shared.prod()
        density = shared * (np.clip(pixels, SMALLEST_CANVAS, LARGEST_CANVAS) / pixels) ** 0.5
        columns, rows = np.maximum(2, np.round((high - low) * density / CELL)).astype(int).tolist()
        self.size = columns * CELL, rows * CELL
        self.to_work = geometry.scaling(*(high - low) / self.size, *low)
        self.to_query = transform @ self.to_work
        self.bend: Array | None = None  # (rows, columns, 2) added to the canvas's coordinates

        shared = np.minimum(shared, density)
        self._query = _Source(query, self.to_query, self.size, float((shared / reach).max()))
        self.work_picture, self.query_picture, self._negative = work, query, negative
        source = _Source(work, self.to_work, self.size, float(shared.max()))
        self.work = pyramid(source.sampled(self.to_work, None))
        self.centres = (np.indices((rows, columns))[::-1].reshape(2, -1).T + 0.5) * CELL
        self._resample()

    @property
    def transform(self) -> Array:
        return np.asarray(self.to_query @ np.linalg.inv(self.to_work))

    def cells(self, level: int) -> Cells:
        if level not in self._cells:
            self._cells[level] = compare_cells(
                self.work[level], self.query[level], level, level > 1
            )
        return self._cells[level]

    @cached_property
    def work_colours(self) -> Array:
        return self.colours(self.work_picture, self.to_work)

    @cached_property
    def drawn(self) -> Array:
        """The cells in which the work has text or graphics."""
        grey = self._spots(self.work_picture.grey, self.work_picture, self.to_work, CELL // 2)
        return content.drawn(grey, CELL // 2)

    def colours(self, picture: Picture, to_picture: Array) -> Array:
        """(rows, columns, 3) float32: each cell's mean colour in the work or the query."""
        samples = self._spots(picture.pixels, picture, to_picture, 4).astype(np.float32)
        return cv2.resize(samples, self.inside.shape[::-1], interpolation=cv2.INTER_AREA)

    def _spots(self, image: Array, picture: Picture, to_picture: Array, per_cell: int) -> Array:
        (rows, columns), step = self.inside.shape, CELL / per_cell
        size = columns * per_cell, rows * per_cell
        return spots(image, picture.size, to_picture @ geometry.scaling(step, step), size)

    def _resample(self) -> None:
        grey = self._query.sampled(self.to_query, self.bend)
        self.query = pyramid(255 - grey if self._negative else grey)
        self._cells: dict[int, Cells] = {}
        # A cell counts if the query holds most of the way to its corners.
        inside = np.ones(len(self.centres), bool)
        for offset in (geometry.corners((2, 2)) - 1) * CELL * 0.4:
            at = geometry.mapped(self.to_query, self.centres + offset)
            inside &= ((at >= 0) & (at <= self.query_picture.size)).all(axis=1)
        self.inside = inside.reshape(self.size[1] // CELL, -1)

    def refine(self) -> None:
        """Correct the transform by the cells' shifts, from the finest scale that sees them."""
        for _ in range(MAX_STEPS):
            level = self._usable_level()
            correction, moved = self._correction(level)
            if moved > 3 * CELL:
                return
            self.to_query = self.to_query @ correction
            if moved < SETTLED and level == 0:
                return
            self._resample()
            if moved < SETTLED * 2**level:
                return

    def _usable_level(self) -> int:
        for level in range(LEVELS - 1):
            cells = self.cells(level)
            detailed = self.inside & (cells.work_energy > 1)
            if (cells.correlation[detailed] > 0.6).sum() > 0.5 * detailed.sum():
                return level
        return 1 if (self.cells(1).correlation > 0.85).mean() > 0.2 else LEVELS - 1

    def _correction(self, level: int) -> tuple[Array, float]:
        cells, unit = self.cells(level), max(self.size) / 2
        used = self.inside & (cells.fit > 0.5)
        if used.sum() < 4:
            return np.eye(3), 0.0
        to_unit = geometry.scaling(1 / unit, 1 / unit, *np.divide(self.size, -2 * unit))
        points = geometry.mapped(to_unit, self.centres[used.ravel()])
        change = _fit_homography(points, cells.shift[used], cells.precision[used]) / unit
        correction = (
            np.linalg.inv(to_unit) @ (np.eye(3) + np.append(change, 0).reshape(3, 3)) @ to_unit
        )
        centres = self.centres[self.inside.ravel()]
        return correction, float(np.abs(geometry.mapped(correction, centres) - centres).max())

    def unbend(self) -> Array:
        """Follow a smooth distortion too, as of a lens, a curved page or a ripple."""
        bend = np.zeros((*self.inside.shape, 2), np.float32)
        for level in (2, 2, 2, 1, 1, 0, 0):
            cells = self.cells(level)
            xx, xy, yy = np.moveaxis(cells.precision, -1, 0)
            weight = self.inside * (cells.fit > 0.5) / (1 + 0.1 * (xx + yy) * 4**level)
            u, v = np.moveaxis(cells.shift, -1, 0)
            terms = np.dstack([xx, xy, yy, xx * u + xy * v, xy * u + yy * v]) * weight[..., None]
            xx, xy, yy, x, y = np.moveaxis(cv2.GaussianBlur(terms * 4**level, (0, 0), 1.0), -1, 0)
            xx, yy = xx + 0.2, yy + 0.2
            bend += np.dstack([yy * x - xy * y, xx * y - xy * x]) / (xx * yy - xy * xy)[..., None]
            self.bend = bend
            self._resample()
        return bend


def spots(image: Array, full_size: Size, to_picture: Array, size: Size) -> Array:
    """Single pixels of a picture's `image`, unsmoothed, on a canvas of `size`."""
    transform = geometry.scaling(*np.divide(size_of(image), full_size)) @ to_picture
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    transform = geometry.for_opencv(transform)
    return cv2.warpPerspective(image, transform, size, None, flags, cv2.BORDER_REPLICATE)


class _Source:
    """The part of a picture that a canvas needs, shrunk so that sampling it does not alias."""

    def __init__(
        self, picture: Picture, to_picture: Array, canvas: tuple[int, int], density: float
    ):
        self._canvas = canvas
        to_decoded = geometry.scaling(*np.divide(size_of(picture.grey), picture.size))
        outline = geometry.mapped(to_decoded @ to_picture, geometry.corners(canvas))
        margin, limit = 0.05 * np.ptp(outline, axis=0), np.array(size_of(picture.grey))
        left, top = np.clip(outline.min(axis=0) - margin, 0, limit - 1).astype(int)
        right, bottom = np.clip(
            outline.max(axis=0) + margin + 1, (left + 1, top + 1), limit
        ).astype(int)
        part = picture.grey[top:bottom, left:right]
        shrink = min(1.0, density / to_decoded[0, 0])
        self._grey = part if shrink > 0.8 else _shrunk(part, shrink)
        zoom = np.divide(size_of(self._grey), size_of(part))
        self._from_picture = geometry.scaling(*zoom, *-zoom * (left, top)) @ to_decoded

    def sampled(self, to_picture: Array, bend: Array | None) -> Array:
        transform = geometry.for_opencv(self._from_picture @ to_picture)
        if bend is None:
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            return cv2.warpPerspective(
                self._grey, transform, self._canvas, None, flags, cv2.BORDER_REPLICATE
            )
        where = cv2.resize(bend, self._canvas, interpolation=cv2.INTER_CUBIC) + self._indices
        where = cv2.perspectiveTransform(where, transform)
        return cv2.remap(self._grey, where, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)

    @cached_property
    def _indices(self) -> Array:
        return np.dstack(np.indices(self._canvas[::-1], np.float32)[::-1])


def _shrunk(grey: Array, factor: float) -> Array:
    if factor > 0.5:
        grey = cv2.GaussianBlur(grey, (3, 3), 0.45 / factor)
    return resized(grey, (max(1, round(grey.shape[1] * factor)), max(1, round(len(grey) * factor))))


@kernel
def _fit_homography(points: Array, shifts: Array, precision: Array) -> Array:
    """The eight small changes to the identity that best explain the shifts, outliers aside."""
    change, across, down = np.zeros(8), np.zeros(8), np.zeros(8)
    for scale in (2.0, 1.0, 0.5, 0.3):
        normal, target = np.eye(8) * 0.05, np.zeros(8)
        for i in range(len(points)):
            (x, y), (u, v), (xx, xy, yy) = points[i], shifts[i], precision[i]
            across[0], across[1], across[2], across[6], across[7] = x, y, 1, -x * x, -x * y
            down[3], down[4], down[5], down[6], down[7] = x, y, 1, -x * y, -y * y
            du, dv = u, v
            for j in range(8):
                du, dv = du - across[j] * change[j], dv - down[j] * change[j]
            trace = xx + yy
            error = xx * du * du + 2 * xy * du * dv + yy * dv * dv
            # No cell counts as surer than a tenth of a pixel, or a few would decide alone.
            weight = 1 / (1 + 0.01 * trace) / (1 + error / (4 + scale**2 * trace)) ** 2
            for j in range(8):
                p, q = (
                    weight * (xx * across[j] + xy * down[j]),
                    weight * (xy * across[j] + yy * down[j]),
                )
                target[j] += p * u + q * v
                for k in range(8):
                    normal[j, k] += p * across[k] + q * down[k]
        change = _solved(normal, target)
    return change


@kernel
def _solved(matrix: Array, target: Array) -> Array:
    """Gauss-Jordan on a positive definite matrix; numba's own solver would load all of SciPy."""
    for i in range(len(target)):
        for j in range(len(target)):
            if i != j:
                factor = matrix[j, i] / matrix[i, i]
                target[j] -= factor * target[i]
                for k in range(len(target)):
                    matrix[j, k] -= factor * matrix[i, k]
    return target / np.diag(matrix)
