"""Which parts of a picture to describe, at what size, and with how many features."""

import numpy as np

from descriptors.arrays import Array, Box
from descriptors.features import Features
from descriptors.picture import Picture, scaled, size_of
from descriptors.sift.extract import extract
from descriptors.sift.panels import photo_panels

BASE_AREA = 200_000  # pixels at which an ordinary picture is described
LARGEST_AREA = 1_600_000
ORDINARY_AREA = 600_000  # past this, a picture is described in more detail, so that details match
MAX_ENLARGEMENT = 2.0
WORK_FEATURES, QUERY_FEATURES = 400, 600


def working_area(width: float, height: float) -> float:
    growth = max(1.0, width * height / ORDINARY_AREA) ** 0.56
    return float(min(BASE_AREA * growth, LARGEST_AREA, width * height * MAX_ENLARGEMENT**2))


def survey_work(picture: Picture) -> Features:
    return _describe(picture, (0, 0, *size_of(picture.grey)), WORK_FEATURES)


def survey_query(picture: Picture) -> Features:
    """The whole picture and each photo on it, if it is a page: text would take the keypoints."""
    boxes = [(0, 0, *size_of(picture.grey)), *photo_panels(picture.grey)]
    if len(boxes) == 1:
        return _describe(picture, boxes[0], QUERY_FEATURES)
    parts = [_describe(picture, box, WORK_FEATURES) for box in boxes]
    rank = np.concatenate([np.arange(len(part)) for part in parts])
    return Features(
        np.concatenate([part.vectors for part in parts]),
        np.concatenate([part.points for part in parts]),
    ).select(np.argsort(rank, kind="stable"))


def _describe(picture: Picture, box: Box, count: int) -> Features:
    left, top, right, bottom = box
    to_full: Array = np.divide(picture.size, size_of(picture.grey))
    part = picture.grey[top:bottom, left:right]
    area = working_area(*(to_full * size_of(part)))
    part = scaled(part, min(MAX_ENLARGEMENT, (area / part.size) ** 0.5))
    features = extract(part, round(count * max(1, part.size / BASE_AREA) ** 0.75))
    zoom = to_full * (right - left, bottom - top) / size_of(part)
    keypoints = features.points * (*zoom, zoom.mean(), 1) + (*(to_full * (left, top)), 0, 0)
    return Features(features.vectors, keypoints.astype(np.float32))
