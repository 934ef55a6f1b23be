"""Orientation, colour, depth and transparency come out as a viewer shows them."""

import io
import struct

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps

from descriptors.imaging import decode, inspect
from tests.descriptors.imaging import samples
from tests.descriptors.imaging.samples import difference, photo, saved, shown, tiff_of

GREY = photo().convert("L")
STORED_AS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"])
def test_every_orientation(kind):
    for orientation, turn in STORED_AS.items():
        tag = samples.exif(Orientation=orientation)
        data = saved(photo().transpose(turn), kind, exif=tag, speed=10)
        (picture,) = decode(data, samples.FULL_SIZE)
        assert picture.size == inspect(data).size == (160, 120)
        assert difference(picture.pixels, photo()) < 6


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
@pytest.mark.parametrize(
    "block", [b"Exif\0\0II*\0\xff\xff\xff\x7f", b"Exif\0\0junk", samples.exif(Orientation=99)]
)
@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
def test_broken_exif_is_passed_over(kind, block):
    assert difference(shown(saved(photo(), kind, exif=block)), photo()) < 6


@pytest.mark.parametrize("kind", ["PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("ink", [0, 255])
def test_ink_on_transparency_shows(kind, ink):
    drawing = Image.new("RGBA", GREY.size, (ink,) * 3)
    drawing.putalpha(GREY if ink else ImageOps.invert(GREY))
    assert difference(shown(saved(drawing, kind, lossless=True)), GREY) < 1


@pytest.mark.parametrize("area", [500, samples.FULL_SIZE])
def test_hidden_colours_play_no_part(area):
    def over(hidden):
        hidden.putalpha(0)
        hidden.paste(photo(size=(75, 61)), (13, 7))
        return shown(saved(hidden, "PNG"), area)

    assert np.array_equal(over(photo("coffee")), over(Image.new("RGB", (160, 120), "white")))


@pytest.mark.parametrize(("kind", "mode"), [("GIF", "P"), ("PNG", "P"), ("PNG", "I;16")])
def test_transparent_key_is_white(kind, mode):
    image = Image.new(mode, (8, 8), 0)
    image.putpixel((0, 0), 1 if mode == "P" else 5000)
    if mode == "P":
        image.putpalette([0, 90, 0, 19, 19, 19])
    pixels = shown(saved(image, kind, transparency=0))
    assert (pixels[0, 0].tolist(), pixels[5, 5].tolist()) == ([19] * 3, [255] * 3)


def test_strips_join_without_seams():
    large = photo(size=(1500, 1000))
    assert difference(shown(saved(large.convert("RGBA"), "TIFF"), 160_000), large.reduce(3)) == 0


@pytest.mark.parametrize(
    ("dtype", "white"),
    [("<u2", 65535), (">u2", 65535), ("<u2", 4095), ("<i4", 10**6), ("<f4", 1), ("<f4", 255)],
)
def test_deep_grey_is_scaled_not_clipped(dtype, white):
    values = (np.asarray(GREY) / 255 * white).astype(dtype)
    assert difference(shown(tiff_of(values)), GREY) < 2


def test_dim_16_bit_grey_stays_dim():
    dim = np.asarray(GREY) // 2
    data = saved(Image.fromarray(dim * np.uint16(257)), "PNG")
    assert difference(shown(data), Image.fromarray(dim)) == 0


@pytest.mark.parametrize(("dtype", "white"), [("u2", 65535), ("f4", 1)])
def test_deep_colour(dtype, white):
    sideways = (np.rot90(np.asarray(photo())) / 255 * white).astype(dtype)
    data = tiff_of(sideways, photometric="rgb", extratags=[(274, "H", 1, 6)])
    assert inspect(data).size == (160, 120)
    assert difference(shown(data), photo()) < 1


def test_float_samples_that_are_not_numbers():
    values = np.asarray(GREY) / np.float32(255)
    values[0, :3] = np.nan, np.inf, -np.inf
    assert difference(shown(tiff_of(values)), GREY) < 1


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"])
def test_rgb_profile_is_applied(kind):
    data = saved(photo(), kind, icc_profile=samples.swapped_profile())
    assert difference(shown(data), np.asarray(photo())[..., ::-1]) < 6


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_grey_profile_is_applied(kind):
    data = saved(Image.new("L", (8, 8), 128), kind, icc_profile=samples.linear_grey_profile())
    assert shown(data)[0, 0] == pytest.approx([188] * 3, abs=2)


def test_png_gamma_is_applied():
    data = saved(Image.new("L", (8, 8), 128), "PNG")
    linear = data[:33] + samples.png_chunk(b"gAMA", struct.pack(">I", 100_000)) + data[33:]
    assert shown(linear)[0, 0] == pytest.approx([187] * 3, abs=2)


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
def test_cmyk_follows_its_profile(kind):
    cyan = Image.new("CMYK", (16, 16), (255, 0, 0, 0))
    assert shown(saved(cyan, kind))[0, 0] == pytest.approx([0, 255, 255], abs=3)
    profiled = saved(cyan, kind, icc_profile=samples.grey_press_profile())
    assert shown(profiled)[0, 0] == pytest.approx([255] * 3, abs=3)


def test_cmyk_with_alpha():
    inks = np.dstack([photo().convert("CMYK"), np.full((120, 160), 255, np.uint8)])
    data = tiff_of(inks, photometric="separated", planarconfig="contig", extrasamples=[2])
    assert difference(shown(data), photo()) == 0


@pytest.mark.parametrize(
    ("mode", "profile"),
    [
        ("RGB", b"not a profile"),
        ("RGB", samples.swapped_profile()[:200]),
        ("RGB", samples.grey_press_profile()),
        ("RGB", samples.linear_grey_profile()),
        ("RGB", samples.srgb_profile()),
        ("CMYK", samples.swapped_profile()),
    ],
    ids=["junk", "cut", "cmyk-on-rgb", "grey-on-rgb", "srgb", "rgb-on-cmyk"],
)
def test_profile_that_is_bad_or_needless_changes_nothing(mode, profile):
    image = photo().convert(mode)
    plain = shown(saved(image, "JPEG"))
    assert np.array_equal(shown(saved(image, "JPEG", icc_profile=profile)), plain)


def test_wide_gamut_agrees_with_little_cms():
    profile = samples.display_p3_profile()
    colours = Image.fromarray(np.random.default_rng(2).integers(0, 256, (64, 64, 3), np.uint8))
    exact = ImageCms.profileToProfile(colours, io.BytesIO(profile), ImageCms.createProfile("sRGB"))
    assert difference(np.asarray(colours), exact) > 5
    assert difference(shown(saved(colours, "PNG", icc_profile=profile)), exact) < 0.5
