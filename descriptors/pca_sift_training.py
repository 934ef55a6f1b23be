"""Learns PCA-SIFT's basis from photos."""

import math
from collections.abc import Iterable

import numpy as np
from scipy.linalg import eigh

from descriptors.arrays import Array
from descriptors.keypoints import REFERENCE_AREA, sift_keypoints
from descriptors.pca_sift import COMPONENTS, GRADIENTS, PatchBasis, gradient_patches
from descriptors.picture import Picture, within

TRAINING_PATCHES = 21_000


def train_basis(pictures: Iterable[Picture], picture_count: int) -> PatchBasis:
    """The basis of about 21,000 patches, taken evenly from `picture_count` pictures.

    Raises ValueError if they have too few keypoints.
    """
    random = np.random.default_rng(0)
    patches = [np.empty((0, GRADIENTS), np.float32)]
    for picture in pictures:
        grey = within(picture.grey, REFERENCE_AREA)
        keypoints = sift_keypoints(grey)
        chosen = random.permutation(len(keypoints))[: math.ceil(TRAINING_PATCHES / picture_count)]
        patches.append(gradient_patches(grey, [keypoints[row] for row in chosen]))
    return fit_basis(np.vstack(patches))


def fit_basis(patches: Array) -> PatchBasis:
    """The mean of (n, d) patches and the top eigenvectors of their covariance."""
    count, length = patches.shape
    if count <= COMPONENTS:
        raise ValueError(f"The photos gave {count} patches; a basis needs more than {COMPONENTS}.")
    mean = patches.mean(axis=0)
    centred = patches - mean
    _, columns = eigh(centred.T @ centred, subset_by_index=(length - COMPONENTS, length - 1))
    axes = columns.T[::-1]
    # An eigenvector's sign is arbitrary; fix it so that training gives one result.
    signs = np.sign(axes[np.arange(COMPONENTS), np.abs(axes).argmax(axis=1)])
    return PatchBasis(mean, axes * signs[:, None])
