import pytest
from skimage import data

from descriptors.picture import Picture, within


@pytest.fixture(scope="package")
def photos():
    """Four colour photos that come in scikit-image's wheel."""
    sources = (data.astronaut, data.coffee, data.chelsea, data.rocket)
    return [Picture.from_pixels(within(source(), 90_000)) for source in sources]
