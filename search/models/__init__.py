"""The tables, one module a topic. The postings table has no model: see search.postings."""

from search.models.accounts import Role, Token, User
from search.models.checks import Check, Outcome
from search.models.decisions import Decision
from search.models.disputes import Dispute, DisputeState
from search.models.licences import Licence
from search.models.matches import Match, MatchState, Sighting, Verdict
from search.models.versions import ServedVersion
from search.models.works import Feature, Standing, Work

__all__ = [
    "Check",
    "Decision",
    "Dispute",
    "DisputeState",
    "Feature",
    "Licence",
    "Match",
    "MatchState",
    "Outcome",
    "Role",
    "ServedVersion",
    "Sighting",
    "Standing",
    "Token",
    "User",
    "Verdict",
    "Work",
]
