"""A library held in memory, for comparing two files and for measuring without a database."""

from collections.abc import Sequence

import numpy as np

from descriptors.arrays import Array
from descriptors.copies.records import MAX_HAMMING, Hits, StoredWork
from plugins.tasks.preparing import PreparedWork


class MemoryLibrary:
    """A work's key is its position. Its first stored features must be those that find copies."""

    def __init__(self, works: Sequence[PreparedWork]) -> None:
        self._works = works
        keys = np.repeat(np.arange(len(works)), [len(work.postings.words) for work in works])
        columns = [*map(np.concatenate, zip(*(work.postings for work in works), strict=True)), keys]
        order = np.argsort(columns[0])
        self._words, self._signatures, self._placements, self._keys = (c[order] for c in columns)

    def look_up(self, words: Array, signatures: Array) -> Hits:
        starts = np.searchsorted(self._words, words)
        counts = np.searchsorted(self._words, words, "right") - starts
        probes = np.repeat(np.arange(len(words)), counts)
        rows = np.arange(len(probes)) + (starts + counts - np.cumsum(counts))[probes]
        distances = np.bitwise_count((self._signatures[rows] ^ signatures[probes]).view(np.uint64))
        columns = probes, self._keys[rows], self._placements[rows], distances
        return Hits(*(column[distances <= MAX_HAMMING].astype(np.int32) for column in columns))

    def works(self, keys: list[int], version: str) -> dict[int, StoredWork]:
        works = self._works
        return {key: StoredWork(works[key].size, works[key].features[0].data) for key in keys}

    def preview(self, key: int) -> bytes:
        return self._works[key].preview
