import pytest

from tests.panel.helpers import flagged
from tests.search.conftest import (  # noqa: F401
    committing,
    empty_store,
    holder,
    platform,
    reviewer,
    rival,
    work,
)
from tests.search.helpers import Account


@pytest.fixture
def administrator(db):
    account = Account("root", "reviewer")
    account.user.is_superuser = True
    account.user.save()
    return account


@pytest.fixture
def match(work, platform):  # noqa: F811
    """Of the holder's work, from the platform's check."""
    return flagged(platform, "https://shop.example/item/1")
