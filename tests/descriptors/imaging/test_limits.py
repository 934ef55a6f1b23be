import struct
import tracemalloc

import pytest
from PIL import Image

from descriptors.imaging import inspect, limits, read_metadata
from tests.descriptors.imaging.samples import animation, photo, png_chunk, refusal, saved, shown

EVERY_READER = pytest.mark.parametrize("read", [shown, inspect, read_metadata])


def claiming(kind, width, height):
    """A tiny file whose header says otherwise."""
    if kind == "PNG":
        header = png_chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
        return b"\x89PNG\r\n\x1a\n" + header + png_chunk(b"IDAT") + png_chunk(b"IEND")
    data = saved(Image.new("RGB", (37, 21)), kind)
    if kind == "TIFF":
        for tag, side, claim in ((256, 37, width), (257, 21, height)):
            data = data.replace(*(struct.pack("<HHII", tag, 4, 1, n) for n in (side, claim)))
        return data
    layout, order = {"JPEG": (">HH", -1), "GIF": ("<HH", 1), "BMP": ("<II", 1)}[kind]
    real, claimed = (struct.pack(layout, *size[::order]) for size in ((37, 21), (width, height)))
    return data.replace(real, claimed, 1)


def gif_of_dots(count, canvas=(1, 1)):
    header = b"GIF89a" + struct.pack("<HH", *canvas) + b"\x80\0\0" + bytes(6)
    return header + (b"," + struct.pack("<4HB", 0, 0, 1, 1, 0) + b"\x02\x02\x44\x01\0") * count


@EVERY_READER
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "GIF", "BMP", "TIFF"])
def test_huge_picture_is_refused_from_its_header(kind, read):
    # Were the pixels touched first, these files would be called damaged.
    assert refusal(claiming(kind, 32_000, 26_500), read).code == "too_many_pixels"


def test_pixel_limit_is_exact():
    assert inspect(claiming("PNG", 16_000, 16_000)).size == (16_000, 16_000)
    assert "256 megapixels" in refusal(claiming("PNG", 16_001, 16_000), inspect).message
    assert refusal(claiming("PNG", 1, 200_000_000), inspect).code == "too_many_pixels"


def test_later_page_is_held_to_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_PIXELS", 10_000)
    data = animation([photo(size=(40, 30)), photo()], "TIFF")
    assert refusal(data, inspect).code == "too_many_pixels"


@EVERY_READER
def test_long_file_is_refused_unread(read, tmp_path):
    path = tmp_path / "long.jpg"
    with path.open("wb") as file:
        file.write(saved(photo(), "JPEG"))
        file.truncate(limits.MAX_BYTES + 1)
    tracemalloc.start()
    error = refusal(path, read)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert error.code == "too_many_bytes"
    assert peak < 2**25


def test_frame_limits():
    assert inspect(gif_of_dots(limits.MAX_FRAMES)).frames == limits.MAX_FRAMES
    assert refusal(gif_of_dots(limits.MAX_FRAMES + 1)).code == "too_many_frames"
    assert refusal(gif_of_dots(500_000)).code == "too_many_frames"
    assert refusal(gif_of_dots(100, canvas=(10_000, 10_000))).code == "too_many_frames"


def test_endless_header_is_given_up():
    assert "structure" in refusal(b"\xff\xd8\xff\0" + bytes(2**22)).message


def test_endless_scans_are_refused():
    data = saved(photo(), "JPEG", progressive=True)
    last_scan = data[data.rindex(b"\xff\xda") : -2]
    assert "scans" in refusal(data[:-2] + last_scan * 300 + data[-2:]).message


def test_tiff_whose_pages_form_a_loop():
    data = bytearray(saved(photo(), "TIFF"))
    (start,) = struct.unpack_from("<I", data, 4)
    (tags,) = struct.unpack_from("<H", data, start)
    struct.pack_into("<I", data, start + 2 + 12 * tags, start)
    assert inspect(bytes(data)).frames == 1
