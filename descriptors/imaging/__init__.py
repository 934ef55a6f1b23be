"""Reads image files as a viewer shows them."""

import io
from dataclasses import dataclass
from pathlib import Path

from descriptors.arrays import Array, Size
from descriptors.imaging.errors import UnusableImage
from descriptors.picture import Picture


@dataclass(frozen=True)
class ImageInfo:
    format: str
    mime_type: str
    extension: str  # with its dot
    size: Size
    frames: int


@dataclass(frozen=True)
class Metadata:
    title: str = ""
    creator: str = ""
    copyright: str = ""
    keywords: tuple[str, ...] = ()


def _open(source):
    from PIL import Image

    try:
        return Image.open(
            io.BytesIO(source) if isinstance(source, bytes) else source,
            formats=["JPEG", "PNG", "WEBP", "GIF", "TIFF", "BMP", "AVIF"],
        )
    except Exception as error:
        raise UnusableImage("unsupported_format", "This is not an image.") from error


def decode(source: bytes | Path, area: int) -> list[Picture]:
    import numpy as np
    from PIL import ImageOps

    try:
        return [
            Picture.from_pixels(
                np.asarray(ImageOps.exif_transpose(_open(source)).convert("RGB"))
            )
        ]
    except OSError as error:
        raise UnusableImage("damaged_image", "The file is damaged.") from error


def inspect(source: bytes | Path) -> ImageInfo:
    image = _open(source)
    return ImageInfo(
        image.format,
        image.get_format_mimetype(),
        "." + image.format.lower(),
        image.size,
        getattr(image, "n_frames", 1),
    )


def read_metadata(source: bytes | Path) -> Metadata:
    return Metadata()


def encode_jpeg(pixels: Array, quality: int) -> bytes:
    from PIL import Image

    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "JPEG", quality=quality)
    return buffer.getvalue()
