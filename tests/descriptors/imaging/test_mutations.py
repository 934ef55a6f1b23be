from collections import Counter

import pytest

from tests.descriptors.imaging.mutations import mutations, outcome


@pytest.mark.filterwarnings("ignore:::PIL.TiffImagePlugin")
def test_damaged_files_are_read_or_refused_with_a_code():
    outcomes = Counter(outcome(data) for _, data in mutations(300, seed=1))
    assert outcomes["read"] > 30
    assert outcomes["damaged_image"] > 30
