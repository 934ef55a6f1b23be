"""The inverted file in PostgreSQL: a row for each indexed keypoint of each work.

Arrays cross in binary both ways, as a lookup has over a thousand words and a few milliseconds.
"""

import numpy as np

from descriptors.arrays import Array
from descriptors.copies.records import MAX_HAMMING, Hits, Postings
from search import sql
from search.models import Work
from search.shards.asking import ask_all

_INSERT = """
    INSERT INTO search_posting (word, signature, placement, owner_id, work_id)
    SELECT unnest(%b), unnest(%b), unnest(%b), %s, %s
"""
OF_A_WORK = "WHERE word = ANY(%b) AND owner_id = %s AND work_id = %s"
_DELETE = f"DELETE FROM search_posting {OF_A_WORK}"  # noqa: S608

# A word that more works have than this is all but useless, and would set the cost of a lookup.
MOST_FOR_A_WORD = 600

# The LIMIT also holds the plan to one index descent for each word, whatever the statistics say.
# On a sharded index it finds nothing, because of ONLY, and its first column is not null.
_LOOK_UP = """
    SELECT pg_partition_root('{table}')::oid, string_agg(
        int8send(probe.row << 32 | work_id) || int8send(placement::bigint << 32 | distance), ''
    )
    FROM (
        SELECT unnest(%b) AS word, unnest(%b) AS signature, generate_series(0, %s::bigint) AS row
    ) AS probe, LATERAL (
        SELECT work_id, placement,
            (signature::bit(64) <~> probe.signature::bit(64))::int AS distance
        FROM ONLY {table} WHERE word = probe.word {scope} LIMIT %s
    ) AS posting
    WHERE distance <= %s
"""
_LOOK_UP_ALL = _LOOK_UP.replace("{scope}", "")
_LOOK_UP_OWNED = _LOOK_UP.replace("{scope}", "AND owner_id = %s")


def insert(work: Work, postings: Postings) -> None:
    """Within the transaction that stores the work, whose `words` must be the postings' words."""
    sql.execute(_INSERT, [*postings, work.owner_id, work.pk])


def delete(work: Work) -> None:
    sql.execute(_DELETE, [np.frombuffer(work.words, np.int32), work.owner_id, work.pk])


def look_up(words: Array, signatures: Array, owner_id: int | None) -> Hits:
    """Among one owner's works, or everyone's for None."""
    template, scope = (_LOOK_UP_ALL, []) if owner_id is None else (_LOOK_UP_OWNED, [owner_id])
    parameters = [words, signatures, len(words) - 1, *scope, MOST_FOR_A_WORD, MAX_HAMMING]
    [(layout, packed)] = sql.execute(template.format(table="search_posting"), parameters)
    if layout:
        packed = b"".join(part or b"" for _, part in ask_all(layout, template, parameters))
    return Hits(*np.frombuffer(packed or b"", ">i4").reshape(-1, 4).T.astype(np.int32))
