import numpy as np

from imgsim_site.sdk import Descriptor, Features, Metric, Pair, Picture, resized


class ColourGrid(Descriptor):
    """The mean colour of each of 4 by 4 cells."""

    name = "colour-grid"
    version = "1"
    dimensions = 48
    default_metric = "l2"
    index_distance = "l2"

    def describe(self, picture: Picture) -> Features:
        cells = resized(picture.pixels, (4, 4))
        return Features(cells.reshape(1, 48).astype(np.float32) / 255)


class WorstCell(Metric):
    """How far apart the colours are in the cell where they differ most."""

    name = "worst_cell"

    def fits(self, descriptor: Descriptor) -> bool:
        return isinstance(descriptor, ColourGrid)

    def compare(self, pair: Pair) -> float | None:
        if not (len(pair.query) and len(pair.work)):
            return None
        differences = (pair.query.vectors - pair.work.vectors).reshape(16, 3)
        return float(np.linalg.norm(differences, axis=1).max())
