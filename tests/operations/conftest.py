import pytest

from benchmarks.faults.service import Options
from tests.search.conftest import at_once, committing, empty_store, holder, work

__all__ = ["at_once", "committing", "empty_store", "holder", "work"]


@pytest.fixture
def options():
    return Options(processes=1)
