"""Prepared statements in PostgreSQL's binary format, for the paths where the ORM is too slow."""

import struct
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
import psycopg
from django.db import connection
from psycopg.adapt import Dumper
from psycopg.pq import Format

from descriptors.arrays import Array


class _Integers(Dumper):
    """Sends a NumPy array as a PostgreSQL array, without making a Python object of each value."""

    format = Format.BINARY
    element: ClassVar[str]

    def dump(self, obj: "_Int4Array | _Int8Array") -> bytes:
        values = obj.values
        rows = np.empty(len(values), [("length", ">i4"), ("value", values.dtype.newbyteorder(">"))])
        rows["length"], rows["value"] = values.itemsize, values
        element = psycopg.postgres.types[self.element].oid
        return struct.pack(">5i", 1, 0, element, len(values), 1) + rows.tobytes()


class _Int4Array:
    def __init__(self, values: Array) -> None:
        self.values = values


class _Int8Array(_Int4Array):
    pass


class _Int4Dumper(_Integers):
    element, oid = "int4", psycopg.postgres.types["int4"].array_oid


class _Int8Dumper(_Integers):
    element, oid = "int8", psycopg.postgres.types["int8"].array_oid


_WRAPPERS = {np.dtype(np.int32): _Int4Array, np.dtype(np.int64): _Int8Array}


def execute(statement: str, parameters: Sequence[Any]) -> list[tuple[Any, ...]]:
    """Its rows, if any. It runs in the caller's transaction, and raises Django's errors.

    An int32 or int64 array among the parameters needs the placeholder %b.
    """
    connection.close_if_health_check_failed()  # as the ORM does before a request's first query
    connection.ensure_connection()
    connection.validate_no_broken_transaction()
    with (
        connection.wrap_database_errors,
        send(connection.connection, statement, parameters) as cursor,
    ):
        return cursor.fetchall() if cursor.description else []


def integers(joined: bytes | None, columns: int) -> Array:
    """(columns, n) int32, from a string_agg of int4send, which is null for no rows."""
    return np.frombuffer(joined or b"", ">i4").reshape(-1, columns).T.astype(np.int32)


def send(
    to: psycopg.Connection[Any], statement: str, parameters: Sequence[Any]
) -> psycopg.Cursor[Any]:
    """As `execute`, on any connection, and with psycopg's errors."""
    wrapped = [_WRAPPERS[p.dtype](p) if isinstance(p, np.ndarray) else p for p in parameters]
    cursor = psycopg.Cursor(to)
    cursor.adapters.register_dumper(_Int4Array, _Int4Dumper)
    cursor.adapters.register_dumper(_Int8Array, _Int8Dumper)
    return cursor.execute(statement.encode(), wrapped, binary=True)
