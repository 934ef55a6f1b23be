"""The kit must fail the faults that it is there to find."""

import itertools
from pathlib import Path

import numpy as np
import pytest

from imgsim_site.sdk import DescriptorConformance, Features, MetricConformance, Picture
from plugins.builtin.gist import Gist
from plugins.builtin.orb import Orb
from plugins.builtin.vector_metrics import L2

ROOT = Path(__file__).parents[2]


class Drifting(Gist):
    calls = itertools.count()

    def describe(self, picture):
        return Features(super().describe(picture).vectors + next(self.calls))


class Blind(Gist):
    def describe(self, picture):
        return Features(np.ones((1, self.dimensions), np.float32))


class ZeroForBlack(Gist):
    index_distance = "cosine"


class Lossy(Gist):
    def pack(self, features):
        return super().pack(Features(features.vectors.round(1)))


class Unscaled(Orb):
    def describe(self, picture):
        return super().describe(Picture.from_pixels(picture.pixels))


class Backwards(L2):
    higher_is_closer = True


class Infinite(L2):
    def compare(self, pair):
        return float("inf")


@pytest.mark.parametrize(
    ("fault", "check", "message"),
    [
        (Drifting, "test_gives_the_same_features_each_time", "different features"),
        (Blind, "test_finds_a_scaled_copy", "as close as the original"),
        (ZeroForBlack, "test_copes_with_awkward_pictures", "black: a zero vector"),
        (Lossy, "test_describes_a_picture", "unpack"),
        (Unscaled, "test_keypoints_are_in_full_size_pixels", "not scaled"),
    ],
)
def test_faulty_descriptors_fail(fault, check, message):
    kit = DescriptorConformance()
    kit.descriptor = fault()
    with pytest.raises(AssertionError, match=message):
        getattr(kit, check)()


@pytest.mark.parametrize(
    ("fault", "check", "message"),
    [
        (Backwards, "test_finds_a_scaled_copy", "as close as the original"),
        (Infinite, "test_gives_a_finite_number_or_none", "inf is not"),
        (Infinite, "test_compare_all_agrees_with_compare", "Not equal"),
    ],
)
def test_faulty_metrics_fail(fault, check, message):
    kit = MetricConformance()
    kit.metric, kit.descriptor = fault(), Gist()
    with pytest.raises(AssertionError, match=message):
        getattr(kit, check)()


@pytest.mark.parametrize("name", ["pyproject.toml", "imgsim_colour_grid.py", "test_colour_grid.py"])
def test_the_tutorial_shows_the_example_package(name):
    example = (ROOT / "tests/example_plugin" / name).read_text(encoding="utf-8")
    assert example in (ROOT / "docs/plugins.md").read_text(encoding="utf-8")
