import pytest

from benchmarks.faults.service import Options


@pytest.fixture
def options():
    return Options(processes=1)
