import errno

import pytest
from django.contrib.auth.views import LoginView
from django.db import OperationalError
from django.urls import reverse

from search.errors import Unavailable


@pytest.mark.parametrize(
    ("error", "status"),
    [
        (OperationalError(), 503),
        (OSError(errno.ENOSPC, "No space"), 503),
        (Unavailable("overloaded", "Busy."), 503),
        (KeyError(), 500),
    ],
)
def test_a_page_tells_an_outage_from_a_fault(client, monkeypatch, error, status):
    def fail(*args, **kwargs):
        raise error

    monkeypatch.setattr(LoginView, "get", fail)
    client.raise_request_exception = False
    response = client.get(reverse("sign-in"))

    assert response.status_code == status
    assert ("Retry-After" in response) == (status == 503)
