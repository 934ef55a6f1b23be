"""The one-time link that creates the first administrator."""

from datetime import timedelta

from django.core import signing
from django.db import connection, transaction
from django.urls import reverse

from search.errors import Conflict
from search.models import User

LINK_LIFETIME = timedelta(days=1)


def setup_link() -> str | None:
    """The link's path, or None once there is an administrator."""
    if _has_administrator():
        return None
    return reverse("setup", args=[_signer().sign("first")])


def setup_key_works(key: str) -> bool:
    try:
        _signer().unsign(key, max_age=LINK_LIFETIME)
    except signing.BadSignature:
        return False
    return not _has_administrator()


def make_first_administrator(user: User) -> None:
    with transaction.atomic():
        with connection.cursor() as cursor:
            cursor.execute("LOCK TABLE search_user IN SHARE ROW EXCLUSIVE MODE")
        if _has_administrator():
            raise Conflict("already_set_up", "The first administrator already exists.")
        user.is_superuser = True
        user.save()


def _has_administrator() -> bool:
    return User.objects.filter(is_superuser=True).exists()


def _signer() -> signing.TimestampSigner:
    return signing.TimestampSigner(salt="search.accounts.setup")
