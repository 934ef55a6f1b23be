"""The named numbers that a verdict rests on. Each is worked out only if the verdict asks for it."""

from functools import cached_property

import numpy as np

from descriptors.arrays import Array
from descriptors.copies import content, geometry, grain, motion
from descriptors.copies.agreement import Agreement
from descriptors.copies.alignment import Placement
from descriptors.copies.outline import Outline, inspect_outline
from descriptors.copies.overlay import Overlay


class Measurements:
    def __init__(self, overlay: Overlay, placement: Placement, region: Array) -> None:
        self.overlay, self.placement = overlay, placement
        self.agreement = Agreement(overlay)
        self.work_region, self.query_region = region, geometry.mapped(overlay.transform, region)
        self.work_overlap = geometry.share(self.work_region, overlay.work_picture.size)
        self.query_overlap = geometry.share(self.query_region, overlay.query_picture.size)

    @cached_property
    def parallax(self) -> float:
        """The share of matching cells that are slightly out of place."""
        return motion.displaced(self.overlay.cells(0), self.overlay.inside, 0.3)

    @cached_property
    def distortion(self) -> float:
        return motion.distortion(self.overlay)

    @cached_property
    def outline(self) -> Outline:
        overlay = self.overlay
        pixel = geometry.zoom(overlay.to_work, np.zeros(2))
        return inspect_outline(
            overlay.work_picture, overlay.query_picture, overlay.transform, pixel
        )

    @property
    def something_moved(self) -> bool:
        """A part of the scene is intact, but in another place."""
        if self.agreement.exact < 0.3 or (self.framed and self.distortion > 10):
            return False  # too degraded to tell, or a print, which need not be flat
        cells, inside, lost = self.overlay.cells(1), self.overlay.inside, self.agreement.lost
        if lost.sum() >= 3 and motion.moved_keypoints(self.overlay, self.placement, lost) >= 6:
            return True
        # Tone curves and blur shift edges too, but they leave the slopes alike.
        unlike = ~self.agreement.same
        return self.agreement.exact > 0.7 and motion.displaced(cells, inside, 1.0, unlike) > 0.025

    @property
    def own_grain(self) -> bool:
        overlay, centre = self.overlay, self.work_region.mean(axis=0)
        return grain.has_own_grain(
            overlay.work_picture, overlay.query_picture, overlay.transform, centre
        )

    @property
    def only_lettering(self) -> bool:
        """What is shared is text or a logo, and the rest of the work is a photograph."""
        if self.agreement.drawn < 0.8 or self.work_overlap > 0.5:
            return False
        return content.drawn_share(self.overlay.work_picture.grey) < 0.4

    @property
    def framed(self) -> bool:
        """The work's edge shows nearly all round, so the query holds a picture of a picture."""
        return self.outline.framed >= 0.75

    @property
    def may_be_bent(self) -> bool:
        same_view = self.framed or min(self.work_overlap, self.query_overlap) > 0.8
        return same_view and self.parallax > 0.15 and self.agreement.overall > 0.3
