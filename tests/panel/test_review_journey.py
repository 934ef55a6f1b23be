"""Reviewing in a real browser, by keyboard."""

from urllib.parse import urljoin

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from search.models import Decision
from tests.panel.helpers import QUEUE, more_like, page_of, states
from tests.search.helpers import Account, signed_in

pytestmark = pytest.mark.usefixtures("committing")


def visit(page, account, url):
    session = signed_in(account).cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": urljoin(url, "/")}])
    page.goto(url)


def go(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def test_a_reviewer_empties_the_queue_by_keyboard(live_server, page, match, reviewer):
    second, first = more_like(match, 2)
    visit(page, reviewer, live_server.url + QUEUE)
    expect(page.locator(".pair img")).to_have_count(6)
    go(page, "r")
    expect(page.locator("h1")).to_contain_text(first.site)

    for key, view in enumerate(["Side by side", "Swipe", "Blink", "Changes", "Keypoints"], 1):
        page.keyboard.press(str(key))
        expect(page.get_by_role("tabpanel")).to_have_accessible_name(view)
        for image in page.get_by_role("tabpanel").locator("img").all():
            expect(image).not_to_have_js_property("naturalWidth", 0, timeout=60_000)
    for key in ("2", "Tab", "End"):
        page.keyboard.press(key)
    expect(page.locator("#view-swipe img").last).to_have_css("clip-path", "inset(0px 0px 0px 100%)")

    page.keyboard.press("n")
    page.keyboard.type("cold call")  # letters that would decide, outside the note
    page.keyboard.press("Escape")
    go(page, "c")
    expect(page.locator("h1")).to_contain_text(second.site)
    go(page, "l")
    go(page, "u")
    go(page, "o")
    expect(page.locator(".history").first).to_contain_text("Licensed by reviewer")
    go(page, "j")
    with page.expect_navigation():
        page.keyboard.down("d")
    page.keyboard.down("d")  # still held on the next match
    page.keyboard.up("d")
    go(page, "l")

    expect(page.get_by_text("Nothing is waiting for review")).to_be_visible()
    assert states(first, second, match) == ["confirmed", "licensed", "dismissed"]
    assert first.decisions.values_list("actor_name", "note").get() == ("reviewer", "cold call")
    assert Decision.objects.count() == 5


def test_two_reviewers_cannot_overwrite_each_other_unawares(live_server, page, match, reviewer):
    with page.context.browser.new_context() as elsewhere:
        other = elsewhere.new_page()
        visit(page, reviewer, live_server.url + page_of(match))
        visit(other, Account("colleague", "reviewer"), live_server.url + page_of(match))
        go(other, "d")
    page.get_by_label("Note").fill("Same crop")
    page.keyboard.press("Escape")
    go(page, "c")

    expect(page.get_by_role("alert")).to_contain_text("now dismissed. That was colleague.")
    expect(page.get_by_label("Note")).to_have_value("Same crop")
    assert states(match) == ["dismissed"]
    go(page, "c")
    assert states(match) == ["confirmed"]


def test_a_run_of_matches_is_decided_at_once(live_server, page, match, reviewer):
    others = more_like(match, 3)
    visit(page, reviewer, live_server.url + QUEUE)
    page.locator(".action-select").first.click()
    page.locator(".action-select").nth(2).click(modifiers=["Shift"])
    page.get_by_label("Note").press("Enter")  # must not press Confirm
    page.get_by_role("button", name="Dismiss").click()
    expect(page.get_by_text("Dismissed: 3 matches.")).to_be_visible()
    assert states(match, *others) == ["open", "dismissed", "dismissed", "dismissed"]


def test_the_notice_is_saved_as_it_was_edited(live_server, page, match, reviewer):
    visit(page, reviewer, live_server.url + reverse("match-notice", args=[match.public_id]))
    expect(page.get_by_role("status")).to_contain_text("5 left to fill in.")
    page.get_by_label("The notice").fill("Signed, Zoë")
    with page.expect_download() as saving:
        page.get_by_role("button", name="Save as a file").click()
    assert saving.value.path().read_text("utf-8") == "Signed, Zoë"
