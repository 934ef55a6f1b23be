"""API tokens. They are long and random, so a fast hash protects them."""

import hashlib
import secrets
from datetime import timedelta

from django.utils import timezone

from search import text
from search.models import Token, User

LAST_USE_PRECISION = timedelta(minutes=10)

# Plain SQL, since every request runs it and the ORM takes longer than the database does.
_ACCOUNT = """
    SELECT account.*, token.id AS token_id, token.last_used_at AS token_last_used_at
    FROM search_token AS token JOIN search_user AS account ON account.id = token.user_id
    WHERE token.digest = %s AND account.is_active
"""


def create_token(user: User, name: str = "") -> tuple[Token, str]:
    """The row and the secret, which cannot be had again."""
    secret = f"imgsim_{secrets.token_hex(24)}"
    token = Token(user=user, name=name, digest=_digest(secret), last_characters=secret[-4:])
    text.validate(token, "name")
    token.save()
    return token, secret


def authenticate(secret: str) -> tuple[User, int] | None:
    """The token's account and the token's key."""
    for user in User.objects.raw(_ACCOUNT, [_digest(secret)]):
        token_id, last_used_at = vars(user)["token_id"], vars(user)["token_last_used_at"]
        now = timezone.now()
        if last_used_at is None or now - last_used_at > LAST_USE_PRECISION:
            Token.objects.filter(pk=token_id).update(last_used_at=now)
        return user, token_id
    return None


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
