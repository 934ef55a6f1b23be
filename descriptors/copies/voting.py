"""From the postings that a query hit to the works worth a closer look."""

from typing import NamedTuple

import numpy as np

from descriptors.arrays import Array
from descriptors.copies.consensus import consensus
from descriptors.copies.postings import Probes, unpack
from descriptors.copies.records import Hits
from descriptors.kernels import kernel

HAMMING_SCALE = 16.0
DAMPING = 0.5  # a feature that hits n works counts n ** -DAMPING in each
MIN_VOTES = 0.8


class Candidate(NamedTuple):
    work: int
    votes: float  # of the hits that agree on one placement
    rare_votes: float  # the same, damped for features that many works have, such as a watermark
    view: int  # of the query
    mirrored: bool
    box: tuple[float, ...] = (0, 0, 0, 0)  # left, top, right and bottom of its votes in that view

    @property
    def pose(self) -> tuple[int, int, bool]:
        return self.work, self.view, self.mirrored


def vote(probes: Probes, hits: Hits) -> list[Candidate]:
    """The works with enough votes, the most promising first."""
    order = np.lexsort((hits.distances, hits.works))
    asked, works = hits.probes[order], hits.works[order].astype(np.int64)
    keypoints, flipped = unpack(hits.placements[order])
    weights = np.exp(-((hits.distances[order] / HAMMING_SCALE) ** 2))
    poses = 2 * probes.views[asked] + (flipped != probes.flipped[asked])
    seen = probes.keypoints[asked]
    found = [
        Candidate(work, votes, rare, pose // 2, bool(pose % 2), box)
        for work, votes, rare, pose, box in _tally(
            works, probes.rows[asked], keypoints, seen, poses, weights
        )
    ]
    return sorted(found, key=lambda candidate: -candidate.rare_votes)


@kernel
def _tally(
    works: Array, rows: Array, work: Array, query: Array, poses: Array, weights: Array
) -> list[tuple[int, float, float, int, tuple[float, float, float, float]]]:
    """Each work with enough votes, with its votes, its rare votes, their pose and their box."""
    spread = np.zeros(rows.max() + 1 if len(rows) else 0)
    for hit in range(len(rows)):
        spread[rows[hit]] += weights[hit]
    tallies, start = [], 0
    for end in range(1, len(works) + 1):
        if end < len(works) and works[end] == works[start]:
            continue
        run = slice(start, end)
        if weights[run].sum() >= MIN_VOTES:
            agreed = start + np.flatnonzero(
                consensus(work[run], query[run], poses[run], weights[run])[1]
            )
            votes, rare = 0.0, 0.0
            for hit in _one_to_one(agreed, work, query):
                weight = float(weights[hit])
                votes += weight
                rare += weight * (weight / float(spread[rows[hit]])) ** DAMPING
            if votes >= MIN_VOTES:
                x, y = query[agreed, 0], query[agreed, 1]
                box = x.min(), y.min(), x.max(), y.max()
                tallies.append((works[start], votes, rare, poses[agreed[0]], box))
        start = end
    return tallies


@kernel
def _one_to_one(hits: Array, work: Array, query: Array) -> Array:
    """Leave out hits at a spot that a better one has, as a keypoint's second orientation is."""
    kept, count = np.empty_like(hits), 0
    for hit in hits:
        for other in kept[:count]:
            if (work[hit, 0] == work[other, 0] and work[hit, 1] == work[other, 1]) or (
                query[hit, 0] == query[other, 0] and query[hit, 1] == query[other, 1]
            ):
                break
        else:
            kept[count] = hit
            count += 1
    return kept[:count]
