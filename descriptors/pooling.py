"""One vector for a set of local vectors, with no vocabulary."""

import numpy as np

from descriptors.arrays import Array

POOLED_DIMENSIONS = 512


def pooled(vectors: Array) -> Array:
    """A float32 unit vector of POOLED_DIMENSIONS for (n, d) vectors, n > 0."""
    directions = np.random.RandomState(0).standard_normal((vectors.shape[1], POOLED_DIMENSIONS))
    total = np.maximum(np.sqrt(np.abs(vectors)) @ directions, 0).mean(axis=0)
    return (total / np.linalg.norm(total)).astype(np.float32)
