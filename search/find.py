"""Searching: the one entry for the API, the pages, the commands and checks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from search import copies, visibility
from search.copies import Findings
from search.errors import Refusal
from search.models import User
from search.uploads import Upload

DEFAULT_LIMIT = 20
MAX_LIMIT = 500
METHODS = ("linear", "kdtree")


@dataclass(frozen=True)
class Query:
    image: Upload
    mode: str = "copy"
    limit: int = DEFAULT_LIMIT
    descriptor: str = ""  # blank for the mode's default, as are the next two
    metric: str = ""
    method: str = ""  # one of METHODS
    region: tuple[int, int, int, int] | None = None  # left, top, width, height at full size
    keywords: Sequence[str] = ()


def _find_copies(query: Query, owner_id: int | None) -> Findings:
    return copies.find_copies(query.image.source, owner_id=owner_id, limit=query.limit)


# Each searches one owner's works, or everyone's for None.
MODES: dict[str, Callable[[Query, int | None], Findings]] = {"copy": _find_copies}


def find(user: User | None, query: Query) -> Findings:
    """The results that `user` may see, best first. None is the operator, who sees them all."""
    if query.mode not in MODES:
        raise Refusal("unknown_mode", f"The mode must be one of: {', '.join(MODES)}.")
    if not 1 <= query.limit <= MAX_LIMIT:
        raise Refusal("invalid", f"The limit must be from 1 to {MAX_LIMIT}.")
    if user is None:
        return MODES[query.mode](query, None)
    findings = MODES[query.mode](query, visibility.search_scope(user, query.mode))
    visible = [
        hit
        for hit in findings.results
        if visibility.sees_result(user, hit.work, hit.evidence.verdict)
    ]
    return replace(findings, results=visible)
