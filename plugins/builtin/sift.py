"""The descriptor that finds copies."""

import numpy as np

from descriptors.copies.vocabulary import shipped
from descriptors.features import Features
from descriptors.picture import Picture
from descriptors.sift.survey import DECODED_AREA, survey_work
from plugins.contracts import Descriptor

# Four bits a value, spaced as squares since most values are small.
_LEVELS = np.round(np.linspace(0, 180**0.5, 16) ** 2).astype(np.uint8)
_CODES = np.abs(np.arange(256)[:, None] - _LEVELS).argmin(axis=1).astype(np.uint8)
_PAIRS = np.stack([_LEVELS[np.arange(256) >> 4], _LEVELS[np.arange(256) & 15]], axis=1)
_ROW = np.dtype([("place", "<f4", 2), ("shape", "<f2", 2), ("codes", "u1", 64)])


class Sift(Descriptor):
    name = "sift"
    dimensions = 128
    dtype = "uint8"
    local = True
    area = DECODED_AREA
    default_metric = "pair_similarity"

    def __init__(self) -> None:
        # The postings are made with the features, so a new vocabulary is a new version.
        self.version = f"1-{shipped().checksum}"

    def describe(self, picture: Picture) -> Features:
        return self.unpack(self.pack(survey_work(picture)))

    def pack(self, features: Features) -> bytes:
        rows, codes = np.empty(len(features), _ROW), _CODES[features.vectors]
        rows["place"], rows["shape"] = features.points[:, :2], features.points[:, 2:]
        rows["codes"] = codes[:, ::2] << 4 | codes[:, 1::2]
        return rows.tobytes()

    def unpack(self, data: bytes) -> Features:
        rows = np.frombuffer(data, _ROW)
        vectors = _PAIRS.view(np.uint16).ravel().take(rows["codes"]).view(np.uint8)
        return Features(vectors, np.hstack([rows["place"], rows["shape"]]))
