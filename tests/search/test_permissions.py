"""Every endpoint that names a record, for every role."""

import pytest
from rest_framework.test import APIClient

from search.api.urls import router
from tests.search.helpers import Account, copy_of, error_of

DECISION = {"state": "confirmed", "version": 0}
# The statuses for: the owner, another holder, the integration that checked, another, a reviewer.
TABLE = [
    ("get", "works/{work}/", None, [200, 404, 404, 404, 200]),
    ("get", "works/{work}/preview/", None, [200, 404, 404, 404, 200]),
    ("get", "works/{work}/original/", None, [200, 404, 404, 404, 200]),
    ("patch", "works/{work}/", {"title": "New"}, [200, 404, 404, 404, 403]),
    ("get", "checks/{check}/", None, [404, 404, 200, 404, 200]),
    ("get", "checks/{check}/thumbnail/", None, [404, 404, 200, 404, 200]),
    ("get", "matches/{match}/", None, [404, 404, 200, 404, 200]),
    ("get", "matches/{match}/preview/", None, [404, 404, 200, 404, 200]),
    ("get", "matches/{match}/decisions/", None, [404, 404, 200, 404, 200]),
    ("post", "matches/{match}/decisions/", DECISION, [404, 404, 403, 404, 201]),
    ("post", "licences/", {"domain": "example.net"}, [201, 201, 403, 403, 201]),
    ("get", "licences/{licence}/", None, [200, 404, 404, 404, 200]),
    ("patch", "licences/{licence}/", {"note": "New"}, [200, 404, 404, 404, 403]),
    ("delete", "licences/{licence}/", None, [204, 404, 404, 404, 403]),
    ("delete", "works/{work}/", None, [204, 404, 404, 404, 403]),
    ("delete", "tokens/{token}/", None, [204, 404, 404, 404, 404]),
]


def test_who_may_do_what(holder, rival, platform, reviewer, work):
    check = platform.check()
    ids = {
        "work": work["id"],
        "check": check["id"],
        "match": check["results"][0]["match"],
        "licence": holder.license(domain="example.com")["id"],
        "token": holder.user.tokens.get().public_id,
    }
    others = [rival, platform, Account("other", "integration"), reviewer]
    for method, pattern, body, expected in TABLE:
        path = pattern.format(**ids)
        assert getattr(APIClient(), method)(f"/api/v1/{path}").status_code == 401
        # The owner acts last, so that a deletion leaves the others something to be refused.
        order = [*others, holder] if method == "delete" else [holder, *others]
        statuses = {account: account.call(method, path, body).status_code for account in order}
        assert [statuses[account] for account in (holder, *others)] == expected, (method, pattern)


@pytest.mark.parametrize("path", [*(one[0] for one in router.registry), "search", "compare"])
def test_nothing_is_served_without_a_token(db, client, path):
    for reply in client.get(f"/api/v1/{path}/"), client.post(f"/api/v1/{path}/"):
        assert error_of(reply) == (401, "not_authenticated")
        assert reply["WWW-Authenticate"] == "Bearer"


def test_lists_and_searches_hold_only_what_the_role_sees(holder, rival, platform, reviewer, work):
    platform.check()
    holder.license(domain="example.com")
    for account, expected in [
        (holder, [1, 0, 0, 1, 1]),
        (rival, [0, 0, 0, 0, 0]),
        (platform, [0, 1, 1, 0, 1]),
        (reviewer, [1, 1, 1, 1, 1]),
    ]:
        lists = [account.results(f"{name}/") for name in ("works", "checks", "matches", "licences")]
        assert [*map(len, lists), len(account.found())] == expected


def test_an_integration_learns_only_a_works_id_title_and_creator(platform, work):
    summary = {"id": work["id"], "title": "Portrait", "creator": ""}
    assert platform.send("search/", copy_of()).json()["results"][0]["work"] == summary
    assert platform.check()["results"][0]["work"] == summary
    assert platform.results("matches/")[0]["work"] == summary


def test_an_owner_learns_of_a_match_once_a_reviewer_confirms_it(holder, platform, reviewer, work):
    match = platform.check(external_id="secret")["results"][0]["match"]
    for state, count in ("dismissed", 0), ("licensed", 0), ("confirmed", 1):
        reviewer.decide(match, state)
        assert len(holder.results("matches/")) == count
    assert "external_id" not in holder.results("matches/")[0]["check"]
    assert holder.get(f"matches/{match}/preview/").status_code == 200
    assert holder.decide(match, "open").status_code == 403
    assert platform.results(f"matches/{match}/decisions/") == []


def test_callers_who_share_a_match_do_not_learn_of_each_other(holder, platform, reviewer, work):
    platform.check(source_url="https://example.com/private")
    own = holder.check(source_url="https://example.com/public")
    match = own["results"][0]["match"]
    assert holder.decide(match, "confirmed").status_code == 201
    assert holder.results("matches/")[0]["check"]["id"] == own["id"]
    reviewer.decide(match, "dismissed")
    assert holder.decide(match, "confirmed").status_code == 403


def test_tokens_are_hashed_and_revocable(holder):
    made = holder.call("post", "tokens/", {"name": "Script"}).json()
    assert made["token"] not in str(list(holder.user.tokens.values()))
    holder.token = made["token"]
    assert holder.results("tokens/")[0]["last_used_at"]
    assert holder.call("delete", f"tokens/{made['id']}/").status_code == 204
    assert error_of(holder.get("works/")) == (401, "invalid_token")


def test_a_switched_off_account_is_refused(holder):
    holder.user.is_active = False
    holder.user.save()
    assert holder.get("works/").status_code == 401


def test_a_session_works_but_needs_its_csrf_token(holder, work):
    browser = APIClient(enforce_csrf_checks=True)
    browser.force_login(holder.user)
    assert browser.get(f"/api/v1/works/{work['id']}/thumbnail/").status_code == 200
    assert error_of(browser.delete(f"/api/v1/works/{work['id']}/")) == (403, "permission_denied")


def test_a_reviewer_may_use_the_admin_but_not_manage_accounts(holder, reviewer):
    assert (reviewer.user.is_staff, holder.user.is_staff) == (True, False)
    assert reviewer.user.has_perm("search.change_match")
    assert not reviewer.user.has_perm("search.change_user")
    assert not holder.user.has_perm("search.view_match")
