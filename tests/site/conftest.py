import shutil
import tempfile
from pathlib import Path

import pytest
from django.conf import settings

from imgsim_site import home as homes
from imgsim_site.postgres.cluster import Cluster
from tests.site.installation import Installation


@pytest.fixture
def folder():
    """Unlike tmp_path, a place that PostgreSQL's account can reach when the tests run as root."""
    path = Path(tempfile.mkdtemp(prefix="imgsim-test-"))
    homes.make_passable(path)
    yield path
    shutil.rmtree(path)


@pytest.fixture
def cluster(folder):
    homes.prepare(folder / "home")
    return Cluster(folder / "home", settings.IMGSIM_POSTGRES_PROGRAMS)


@pytest.fixture
def imgsim(folder):
    with Installation(folder) as installation:
        yield installation
