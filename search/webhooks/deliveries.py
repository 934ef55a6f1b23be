"""Sends messages as the Standard Webhooks specification says, and logs each attempt."""

import json
from collections.abc import Mapping
from datetime import timedelta
from http import HTTPStatus
from typing import Any

from django.db import transaction
from django.utils import timezone
from standardwebhooks import Webhook as Signer

from search import outgoing
from search.jobs.webhooks import deliver
from search.models import Delivery, DeliveryState, Webhook

RETRY_WAITS = [
    timedelta(seconds=5),
    *(timedelta(minutes=minutes) for minutes in (1, 5, 30)),
    *(timedelta(hours=hours) for hours in (2, 5, 10, 14, 20, 24)),
]


def queue_message(webhook: Webhook, event: str, subject: str, data: Mapping[str, Any]) -> Delivery:
    """Once for each event and subject, however often it is asked."""
    payload = {"type": event, "timestamp": timezone.now().isoformat(), "data": data}
    with transaction.atomic():
        delivery, created = webhook.deliveries.get_or_create(
            event=event, subject=subject, defaults={"payload": payload}
        )
        if created:
            deliver.defer(delivery_id=delivery.pk)
    return delivery


def attempt(delivery_id: int) -> None:
    """Send it if it is pending. The next attempt, if any, is queued with the log of this one."""
    pending = Delivery.objects.filter(pk=delivery_id, state=DeliveryState.PENDING)
    with transaction.atomic():
        if (delivery := pending.select_for_update().first()) is None:
            return
        webhook = delivery.webhook
        status, error = (
            _send(delivery) if webhook.active else (None, "The webhook is switched off.")
        )
        delivery.attempts.append(
            {"at": timezone.now().isoformat(), "status": status, "error": error}
        )
        delivery.next_attempt_at = None
        if not error:
            delivery.state = DeliveryState.DELIVERED
        elif (
            not webhook.active
            or status == HTTPStatus.GONE
            or len(delivery.attempts) > len(RETRY_WAITS)
        ):
            delivery.state = DeliveryState.FAILED
        else:
            delivery.next_attempt_at = timezone.now() + RETRY_WAITS[len(delivery.attempts) - 1]
            deliver.configure(schedule_at=delivery.next_attempt_at).defer(delivery_id=delivery_id)
        delivery.save()
        if status == HTTPStatus.GONE:
            Webhook.objects.filter(pk=webhook.pk).update(active=False)


def _send(delivery: Delivery) -> tuple[int | None, str]:
    """The receiver's status if it answered, and what went wrong if anything did."""
    body, now = json.dumps(delivery.payload).encode(), timezone.now()
    headers = {
        "Content-Type": "application/json",
        "webhook-id": delivery.public_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Signer(delivery.webhook.secret).sign(delivery.public_id, now, body),
    }
    try:
        status = outgoing.post(delivery.webhook.url, body, headers)
    except outgoing.FetchFailed as error:
        return None, error.message
    return status, "" if status < HTTPStatus.MULTIPLE_CHOICES else f"The server answered {status}."
