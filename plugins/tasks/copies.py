"""The search for copies: candidates from the index, re-ranking, then the pixel test."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from descriptors.arrays import Size
from descriptors.copies.alignment import MATCH_RATIO, Placement, place
from descriptors.copies.evidence import NOTHING, Evidence
from descriptors.copies.examine import examine
from descriptors.copies.postings import probes_of
from descriptors.copies.records import Library
from descriptors.copies.voting import Candidate, vote
from descriptors.features import Features
from descriptors.imaging import decode
from descriptors.picture import Picture
from descriptors.sift.survey import DECODED_AREA, View, has_detail, survey_query
from descriptors.sift.symmetry import mirrored
from plugins import registry
from plugins.contracts import Pair
from plugins.tasks.memory import MemoryLibrary
from plugins.tasks.preparing import COPY_DESCRIPTOR, prepare_work

METRICS = ("pair_similarity", "topology")
BATCH = 4  # candidates re-ranked together
STRONG_VOTES = 3.0  # chance rarely gives as many
MAX_MISSES = 12  # strong candidates in a row that are no copy, as works with one watermark are


class Found(NamedTuple):
    too_little_detail: bool
    evidence: dict[int, Evidence]  # by work, the best first


@dataclass(frozen=True, eq=False)
class _Aligned:
    size: Size
    preview: Callable[[], bytes | None]
    placement: Placement
    metrics: dict[str, float | None]

    @property
    def rank(self) -> float:
        """Lower is likelier: close vectors in the same arrangement."""
        return (self.metrics["pair_similarity"] or 0) / (self.metrics["topology"] or 0.5)


def search_library(library: Library, source: bytes | Path, limit: int) -> Found:
    best: dict[int, Evidence] = {}
    detailed = False
    for frame, query in enumerate(decode(source, DECODED_AREA)):
        views = survey_query(query)
        if not has_detail(views[0].features):
            continue
        detailed = True
        for key, evidence in _search_frame(library, query, views, limit):
            if evidence.score > best.get(key, NOTHING).score:
                best[key] = replace(evidence, frame=frame)
    ranked = sorted(best.items(), key=lambda item: (-item[1].score, item[0]))
    return Found(not detailed, dict(ranked[:limit]))


def compare_files(work_source: bytes | Path, query_source: bytes | Path) -> tuple[bool, Evidence]:
    """Whether either has too little detail, and what a search would say if the first were a work."""
    work = prepare_work(work_source, [COPY_DESCRIPTOR])
    found = search_library(MemoryLibrary([work]), query_source, 1)
    return work.too_little_detail or found.too_little_detail, found.evidence.get(0, NOTHING)


def _search_frame(
    library: Library, query: Picture, views: Sequence[View], limit: int
) -> Iterator[tuple[int, Evidence]]:
    probes = probes_of(views)
    waiting = vote(probes, library.look_up(probes.words, probes.signatures))
    # Below STRONG_VOTES nearly all are chance, so only the first few get a look.
    waiting = [c for rank, c in enumerate(waiting) if rank < BATCH or c.votes >= STRONG_VOTES]
    copies = misses = 0
    while waiting and copies < limit and misses < MAX_MISSES:
        batch, waiting = waiting[:BATCH], waiting[BATCH:]
        misses += len(batch)
        for key, aligned in _reranked(library, views, batch):
            evidence = _examined(aligned, query)
            yield key, evidence
            if evidence.verdict == "copy":
                copies, misses = copies + 1, 0


def _reranked(
    library: Library, views: Sequence[View], candidates: list[Candidate]
) -> list[tuple[int, _Aligned]]:
    sift, aligned = registry.descriptor(COPY_DESCRIPTOR), []
    works = library.works([candidate.work for candidate in candidates], sift.version)
    for key, _, _, view, is_mirrored in candidates:
        if key in works:
            size, data = works[key]
            if found := _placed(views[view], is_mirrored, sift.unpack(data)):
                aligned.append((key, _Aligned(size, partial(library.preview, key), *found)))
    return sorted(aligned, key=lambda item: item[1].rank)


def _placed(
    view: View, is_mirrored: bool, work: Features
) -> tuple[Placement, dict[str, float | None]] | None:
    pair = Pair(mirrored(view.features) if is_mirrored else view.features, work)
    placement = place(view, is_mirrored, work, pair.matches(MATCH_RATIO))
    if placement is None:
        return None
    metrics = {name: registry.metric(name).compare(pair) for name in METRICS}
    return placement, {"inliers": placement.inliers, **metrics}


def _examined(aligned: _Aligned, query: Picture) -> Evidence:
    if (preview := aligned.preview()) is None:
        return NOTHING
    work = Picture(decode(preview, DECODED_AREA)[0].pixels, aligned.size)
    evidence = examine(work, query, aligned.placement)
    return replace(evidence, metrics=aligned.metrics | evidence.metrics)
