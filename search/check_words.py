"""Runs in a pool process, so it must never import Django."""

from pathlib import Path

from descriptors.copies.postings import probes_of
from descriptors.imaging import decode
from plugins import registry

AREA = 500_000


def words_of(source: bytes | Path) -> tuple[list[int], bytes]:
    """The index words that a search with this picture asks for, and their int64 signatures."""
    features = registry.descriptor("sift").describe(decode(source, AREA)[0])
    if not len(features):
        return [], b""
    probes = probes_of(features)
    return probes.words.tolist(), probes.signatures.tobytes()
