"""What passes between the search and the index. It loads no numeric library but NumPy."""

from typing import NamedTuple, Protocol

from descriptors.arrays import Array, Size

MAX_HAMMING = 22  # bits of 64


class Postings(NamedTuple):
    words: Array  # int32
    signatures: Array  # int64
    placements: Array  # int32


class Hits(NamedTuple):
    """int32, one entry for each posting with a probe's word and within MAX_HAMMING of it."""

    probes: Array  # the probe's row
    works: Array
    placements: Array
    distances: Array


class StoredWork(NamedTuple):
    size: Size
    features: bytes


class Library(Protocol):
    """The registered works that a search may see. Any may be deleted while the search runs."""

    def look_up(self, words: Array, signatures: Array) -> Hits: ...

    def works(self, keys: list[int], version: str) -> dict[int, StoredWork]: ...

    def preview(self, key: int) -> bytes | None: ...
