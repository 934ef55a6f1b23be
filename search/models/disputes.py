from django.db import models

from search.models.base import Record
from search.models.works import Work


class DisputeState(models.TextChoices):
    OPEN = "open"
    UPHELD = "upheld", "The earlier work stands"
    OVERTURNED = "overturned", "The later work stands"
    DISMISSED = "dismissed", "Both works stand"


class Dispute(Record):
    """`work` copies `earlier_work`, which has another owner. For reviewers only."""

    work = models.ForeignKey(Work, models.CASCADE, related_name="disputes", db_index=False)
    earlier_work = models.ForeignKey(Work, models.CASCADE, related_name="challenges")
    evidence = models.JSONField(editable=False)  # with `work` as the query
    state = models.CharField(choices=DisputeState, default=DisputeState.OPEN, editable=False)
    version = models.PositiveIntegerField(default=0, editable=False)  # counts its decisions

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["work", "earlier_work"], name="dispute_once"),
        )
        indexes = (models.Index(fields=["state", "id"], name="dispute_queue"),)

    def __str__(self) -> str:
        return f"Dispute {self.public_id}"
