"""The sizes that a file claims, for the formats whose readers load a whole file to open it."""

import re
import struct
from contextlib import suppress
from typing import IO

from descriptors.imaging import formats, tiff

_HEADER_BYTES = 2**16
_SPATIAL_EXTENT = re.compile(rb"\0\0\0\x14ispe\0{4}(.{8})", re.DOTALL)


def claimed_sizes(kind: formats.Format, stream: IO[bytes]) -> list[tuple[int, int]]:
    if kind in (formats.AVIF, formats.HEIC):
        stream.seek(0)
        extents = _SPATIAL_EXTENT.findall(stream.read(_HEADER_BYTES))
        return [struct.unpack(">2I", extent) for extent in extents]
    if kind is formats.RAW:
        with suppress(SyntaxError):  # only the kinds that are built on TIFF have directories
            return tiff.sensor_sizes(stream)
    return []
