"""Conversion to sRGB from the colour space that a file declares."""

import io
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from PIL import Image, ImageCms

Info = Mapping[Any, Any]  # a Pillow image's `info`

_MODE_OF_SPACE = {b"RGB ": "RGB", b"GRAY": "L", b"CMYK": "CMYK"}
_MAX_PROFILE_BYTES = 8 * 2**20  # bounds the cache; the largest printer profiles have about 4 MiB
_DISPLAY_GAMMA = 2.2


def is_srgb(info: Info) -> bool:
    """Whether RGB pixels need no conversion."""
    return _transform_for(info) is None and _gamma_exponent(info) is None


def to_srgb(image: Image.Image, info: Info) -> Image.Image:
    """An RGB image from an L, RGB, CMYK or LAB one. A profile that does not fit is passed over."""
    transform = _transform_for(info)
    if transform and transform.input_mode == image.mode:
        return transform.apply(image)
    if transform and transform.input_mode == "L" and image.mode == "RGB":
        grey = image.getchannel("G")  # decoders and compositing turn grey into RGB
        if np.array_equal(grey, image.getchannel("R")):
            return transform.apply(grey)
    if image.mode != "RGB":
        image = image.convert("RGB")
    if exponent := _gamma_exponent(info):
        return image.point([round(255 * (level / 255) ** exponent) for level in range(256)] * 3)
    return image


def _gamma_exponent(info: Info) -> float | None:
    """From PNG's gAMA chunk, which counts only where nothing better is declared."""
    gamma = info.get("gamma")
    if not isinstance(gamma, float) or gamma < 0.1 or "srgb" in info or info.get("icc_profile"):
        return None
    exponent = 1 / (gamma * _DISPLAY_GAMMA)
    return exponent if abs(exponent - 1) > 0.05 else None


def _transform_for(info: Info) -> ImageCms.ImageCmsTransform | None:
    profile = info.get("icc_profile")
    usable = isinstance(profile, bytes) and len(profile) <= _MAX_PROFILE_BYTES
    return _transform(profile) if usable else None


@lru_cache(maxsize=16)
def _transform(profile: bytes) -> ImageCms.ImageCmsTransform | None:
    """None for a profile that is broken, or that is sRGB under any of its many names."""
    mode = _MODE_OF_SPACE.get(profile[16:20])
    if mode is None:
        return None
    try:
        transform = ImageCms.buildTransform(
            io.BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB"
        )
    except ImageCms.PyCMSError:
        return None
    return None if mode == "RGB" and _changes_nothing(transform) else transform


def _changes_nothing(transform: ImageCms.ImageCmsTransform) -> bool:
    colours = 51 * np.indices((6, 6, 6)).reshape(3, 1, -1).T
    converted = transform.apply(Image.fromarray(colours.astype(np.uint8)))
    return bool(np.abs(np.asarray(converted) - colours).max() <= 2)
