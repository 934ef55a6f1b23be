"""Runs in a pool process, so it must never import Django."""

from pathlib import Path

from descriptors.copies.postings import probes_of
from descriptors.imaging import decode
from descriptors.sift.survey import ORDINARY_AREA, survey_query


def words_of(source: bytes | Path) -> tuple[list[int], bytes]:
    """The index words that a search with this picture asks for, and their int64 signatures."""
    views = survey_query(decode(source, ORDINARY_AREA)[0])
    if not len(views[0].features):
        return [], b""
    probes = probes_of(views)
    return probes.words.tolist(), probes.signatures.tobytes()
