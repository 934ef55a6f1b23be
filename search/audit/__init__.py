"""Finds what is missing, altered, orphaned or stale. Each fault carries its repair, if any."""

from collections.abc import Iterator

from search.audit.fault import Fault
from search.audit.index import index_faults
from search.audit.store import store_faults


def find_faults() -> Iterator[Fault]:
    """Safe while serving. They come in the order in which to repair them."""
    yield from store_faults()
    yield from index_faults()
