"""Sent inside the transaction that makes the change, so a receiver can defer a job with it."""

from django.dispatch import Signal

match_created = Signal()  # match
match_decided = Signal()  # match, decision
batch_finished = Signal()  # batch
