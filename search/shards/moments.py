"""A write commits on its shard just before it does here. These steps see none half done."""

from django.db import transaction

from search import sql


def pause_writes(patience_ms: int = 0) -> None:
    """Wait for those under way, and hold back new ones until the transaction ends.

    With `patience_ms`, this wait and any later one for a lock raise after that long.
    """
    # Autovacuum takes a second to give way, and this first lock stops nobody else.
    sql.execute("LOCK TABLE ONLY search_posting IN SHARE UPDATE EXCLUSIVE MODE", [])
    sql.execute(f"SET LOCAL lock_timeout = {patience_ms}", [])
    sql.execute("LOCK TABLE ONLY search_posting IN SHARE MODE", [])


def take_snapshots() -> None:
    """First in a REPEATABLE READ transaction: it then sees all servers at the same moment."""
    with transaction.atomic():
        pause_writes()
        sql.execute("SELECT FROM search_posting WHERE word = 0", [])
        transaction.set_rollback(True)  # It ends the pause, and the snapshots stay.
