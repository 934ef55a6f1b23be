import logging

import pytest
from django.urls import reverse

from imgsim_site.security import RedactingFormatter, client_address

PASSWORD = "a long enough password"


@pytest.mark.django_db
@pytest.mark.parametrize("page", ["sign-in", "admin:login"])
def test_guessing_locks_out_the_guesser_but_not_the_owner(client, django_user_model, page):
    django_user_model.objects.create_superuser("ada", password=PASSWORD)

    def sign_in(password, address):
        form = {"username": "ada", "password": password}
        return client.post(reverse(page), form, REMOTE_ADDR=address).status_code

    for _ in range(5):
        sign_in("a guess", "192.0.2.1")
    assert sign_in(PASSWORD, "192.0.2.1") == 429
    assert sign_in(PASSWORD, "192.0.2.2") == 302


@pytest.mark.parametrize(("behind_proxy", "expected"), [(False, "127.0.0.1"), (True, "192.0.2.9")])
def test_only_the_proxy_may_name_the_client(rf, settings, behind_proxy, expected):
    settings.IMGSIM_BEHIND_PROXY = behind_proxy
    request = rf.get("/", headers={"X-Forwarded-For": "192.0.2.1, 192.0.2.9"})
    assert client_address(request) == expected


def test_an_unknown_host_is_told_which_setting_allows_it(client):
    response = client.get("/", headers={"Host": "other.example.org"})
    assert response.status_code == 400
    assert b"IMGSIM_URL" in response.content


@pytest.mark.parametrize(
    ("message", "logged"),
    [
        ("Fetching https://ada:p@ss@example.org/a", "Fetching https://ada:***@example.org/a"),
        ("Authorization: Bearer abc123", "Authorization: Bearer ***"),
        (f"Internal Server Error: /setup/{'k3-' * 12}/", "Internal Server Error: /setup/***/"),
        ("Internal Server Error: /api/v1/search/", "Internal Server Error: /api/v1/search/"),
    ],
)
def test_logs_hold_no_secrets(message, logged):
    assert RedactingFormatter().format(logging.makeLogRecord({"msg": message})) == logged


def test_a_browser_runs_our_own_scripts_and_no_inline_ones(browser, live_server):
    with browser.new_page() as page:
        page.goto(live_server.url + reverse("admin:login"))
        assert page.locator("html").get_attribute("data-theme") == "auto"  # Set by theme.js.
        page.evaluate("document.body.setAttribute('onclick', 'document.title = 1')")
        page.locator("#id_username").click()
        assert page.title() != "1"
