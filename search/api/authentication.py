from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from search import tokens
from search.models import User


class BearerAuthentication(BaseAuthentication):
    """Sets `request.auth` to the token's key."""

    def authenticate(self, request: Request) -> tuple[User, int] | None:
        scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        if found := tokens.authenticate(secret.strip()):
            return found
        raise AuthenticationFailed("The token is unknown or has been revoked.", "invalid_token")

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = BearerAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
