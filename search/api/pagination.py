from contextlib import suppress
from typing import Any

from django.utils.crypto import constant_time_compare, salted_hmac
from rest_framework.exceptions import NotFound
from rest_framework.pagination import CursorPagination
from rest_framework.request import Request
from rest_framework.response import Response


class Pagination(CursorPagination):
    """Newest first, as {"next", "results"}."""

    ordering = "-id"
    page_size = 100
    page_size_query_param = "limit"
    max_page_size = 1000

    def encode_cursor(self, cursor: Any) -> str:
        """Without the row's key in plain, which would count other accounts' rows."""
        sealed = cursor.position and _sealed(int(cursor.position))
        return super().encode_cursor(cursor._replace(position=sealed))

    def decode_cursor(self, request: Request) -> Any:
        cursor: Any = super().decode_cursor(request)
        if cursor is None or cursor.position is None:
            return cursor
        with suppress(ValueError):
            tag, masked = cursor.position.split("-")
            key = int(masked, 16) ^ _keyed_hash("mask", tag)
            if constant_time_compare(_sealed(key), cursor.position):
                return cursor._replace(position=str(key))
        raise NotFound(self.invalid_cursor_message)

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"next": self.get_next_link(), "results": data})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        link = {"type": "string", "format": "uri", "nullable": True}
        return {
            "type": "object",
            "required": ["next", "results"],
            "properties": {"next": link, "results": schema},
        }


class OldestFirst(Pagination):
    ordering = "id"


def _sealed(key: int) -> str:
    tag = f"{_keyed_hash('tag', str(key)):x}"
    return f"{tag}-{key ^ _keyed_hash('mask', tag):x}"


def _keyed_hash(purpose: str, text: str) -> int:
    return int.from_bytes(salted_hmac(f"cursor {purpose}", text, algorithm="sha256").digest()[:8])
