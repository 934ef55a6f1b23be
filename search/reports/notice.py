"""A draft takedown notice under 17 U.S.C. §512(c)(3)(A). A person signs and sends it."""

from django.template.loader import render_to_string

from search.errors import Forbidden
from search.models import Match, MatchState, User, Verdict
from search.reports import wording
from search.reports.case import case_of, checks_of

MOST_ADDRESSES = 200
_STATE_CAUTIONS = {
    MatchState.OPEN.value: "Nobody has confirmed this match yet.",
    MatchState.DISMISSED.value: "This match was dismissed.",
    MatchState.LICENSED.value: "This use is recorded as licensed, so it may not infringe.",
}


def draft_notice(match: Match, viewer: User) -> tuple[str, list[str]]:
    """The text, and the reasons to think again before sending it."""
    case = case_of(match, viewer)
    if not case.shows_work:
        raise Forbidden("Only the work's owner or a reviewer may draft a notice.")
    known = checks_of(match, viewer).exclude(source_url="").order_by("source_url").distinct()
    addresses = list(known.values_list("source_url", flat=True)[:MOST_ADDRESSES])
    context = {
        "case": case,
        "host": "" if match.site.startswith("@") else match.site,
        "addresses": addresses,
        "sentences": wording.sentences(case.evidence),
    }
    cautions = [
        _STATE_CAUTIONS.get(match.state),
        match.verdict == Verdict.UNCERTAIN and "The comparison could not tell that this is a copy.",
        not addresses and "No address was recorded. The host needs one to find the picture.",
    ]
    return render_to_string("reports/notice.txt", context), [text for text in cautions if text]
