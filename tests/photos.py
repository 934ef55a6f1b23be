"""The photos that come in scikit-image's wheel, as RGB arrays."""

from functools import cache

import numpy as np
from skimage import data

NAMES = ("astronaut", "coffee", "chelsea", "rocket", "camera", "immunohistochemistry")


@cache
def pixels(name):
    image = getattr(data, name)()
    return np.dstack([image] * 3) if image.ndim == 2 else image
