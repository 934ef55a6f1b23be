"""What a file says about itself."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ImageInfo:
    format: str  # such as "JPEG"
    mime_type: str
    extension: str  # with its dot
    size: tuple[int, int]  # width and height of the first frame, upright
    frames: int


@dataclass(frozen=True)
class Metadata:
    """Single lines of bounded length, without control characters; empty where unknown."""

    title: str = ""
    creator: str = ""
    copyright: str = ""
    keywords: tuple[str, ...] = ()
