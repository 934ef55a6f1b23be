from django.db import models

from search.models.accounts import User
from search.models.base import Record
from search.models.disputes import Dispute
from search.models.matches import Match

NOTE_LENGTH = 5000


class Decision(Record):
    """One change of a match's or a dispute's state.

    It repeats in words what it was about, because it outlives the accounts, works and pictures.
    """

    match = models.ForeignKey(Match, models.SET_NULL, null=True, related_name="decisions")
    dispute = models.ForeignKey(Dispute, models.SET_NULL, null=True, related_name="decisions")
    actor = models.ForeignKey(User, models.SET_NULL, null=True, related_name="decisions")
    actor_name = models.CharField(blank=True)  # blank when the service itself decided
    previous_state = models.CharField()
    state = models.CharField()
    note = models.CharField(max_length=NOTE_LENGTH, blank=True)

    subject = models.CharField()  # the public id of the match or dispute
    work_public_id = models.CharField()
    work_title = models.CharField(blank=True)
    sha256 = models.CharField("SHA-256 of the picture", max_length=64)
    site = models.CharField(blank=True)

    def __str__(self) -> str:
        return f"{self.subject}: {self.previous_state} to {self.state}"
