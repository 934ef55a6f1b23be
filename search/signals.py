"""Sent inside the transaction that makes the change, so a receiver can defer a job with it."""

from django.dispatch import Signal

match_created = Signal()  # match
match_joined = Signal()  # match, caller: whose checks have met an existing match for the first time
match_decided = Signal()  # match, decision
batch_finished = Signal()  # batch
