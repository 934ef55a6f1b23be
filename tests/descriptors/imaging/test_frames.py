import io
import struct

import numpy as np
import pytest
import tifffile
from PIL import Image

from descriptors.imaging import decode, inspect
from tests.descriptors.imaging.samples import FULL_SIZE, animation, difference, photo, shown

PHOTOS = [photo(name) for name in ("astronaut", "coffee", "chelsea")]


def card(level):
    return Image.new("RGB", (160, 120), (level,) * 3)


def holds(pictures, image):
    return any(difference(picture.pixels, image) < 7 for picture in pictures)


@pytest.mark.parametrize("kind", ["GIF", "PNG", "WEBP", "AVIF", "TIFF"])
def test_photo_after_a_title_card_comes_first(kind):
    data = animation([card(0), PHOTOS[0]], kind)
    assert inspect(data).frames == 2
    (picture,) = decode(data, FULL_SIZE)
    assert difference(picture.pixels, PHOTOS[0]) < 7


@pytest.mark.parametrize("seed", range(3))
def test_photos_shown_for_one_frame_are_found(seed):
    frames = [card(level) for level in range(0, 240, 3)]
    for place, image in zip(np.random.default_rng(seed).permutation(80), PHOTOS, strict=False):
        frames[place] = image
    pictures = decode(animation(frames, "GIF"), FULL_SIZE)
    assert len(pictures) == 3
    assert all(holds(pictures, image) for image in PHOTOS)


def test_repeated_frames_count_once():
    assert len(decode(animation(PHOTOS[:2] * 5, "GIF"), FULL_SIZE)) == 2


def test_blank_animation_gives_one_frame():
    assert len(decode(animation([card(0), card(255)], "GIF"), FULL_SIZE)) == 1


def test_eight_frames_are_chosen_whatever_the_area():
    frames = [PHOTOS[0].rotate(angle) for angle in range(0, 360, 15)] + PHOTOS[1:]
    data = animation(frames, "TIFF")
    large, small = decode(data, FULL_SIZE), decode(data, 4800)
    assert len(large) == 8
    assert all(holds(large, image) for image in PHOTOS[1:])
    for one, other in zip(large, small, strict=True):
        assert difference(other.pixels, Image.fromarray(one.pixels).reduce(2)) == 0


def test_pages_keep_their_own_sizes(tmp_path):
    path = tmp_path / "pages.tif"
    pages = [PHOTOS[0], photo("coffee", (90, 140)).convert("L")]
    path.write_bytes(animation(pages, "TIFF", compression="tiff_lzw"))
    assert {picture.size for picture in decode(path, 1000)} == {(160, 120), (90, 140)}


@pytest.mark.parametrize("thumbnail_first", [False, True])
def test_tiff_thumbnail_is_no_frame(thumbnail_first):
    pages = [(PHOTOS[0], 0), (photo("coffee", (40, 30)), 1)]
    buffer = io.BytesIO()
    with tifffile.TiffWriter(buffer) as writer:
        for image, kind in reversed(pages) if thumbnail_first else pages:
            writer.write(np.asarray(image), subfiletype=kind)
    info = inspect(buffer.getvalue())
    assert (info.frames, info.size) == (1, (160, 120))
    assert difference(shown(buffer.getvalue()), PHOTOS[0]) == 0


def stereo_pair():
    data = bytearray(animation(PHOTOS[:2], "MPO"))
    second_entry = data.index(struct.pack("<I", 0x030000), data.index(b"MPF\0") + 40) + 16
    data[second_entry : second_entry + 4] = struct.pack("<I", 0x020002)
    return bytes(data)


def test_mpo_gain_or_depth_map_is_no_frame():
    (picture,) = decode(animation([card(9), PHOTOS[1]], "MPO"), FULL_SIZE)
    assert difference(picture.pixels, card(9)) < 2


def test_mpo_stereo_views_are_frames():
    left, right = decode(stereo_pair(), FULL_SIZE)
    assert holds([left], PHOTOS[0])
    assert holds([right], PHOTOS[1])


def test_mpo_that_lost_its_second_view_is_read():
    data = stereo_pair()
    (picture,) = decode(data[: data.rindex(b"\xff\xd8\xff")], FULL_SIZE)
    assert holds([picture], PHOTOS[0])
