"""CPU time of a lookup in a made index, on one server and on two shards. Needs Linux.

python -m benchmarks.sharding [--postings 1000000] [--per-word 10]
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import django
import numpy as np
import psycopg

from descriptors.arrays import Array
from descriptors.copies.records import MAX_HAMMING
from imgsim_site import home
from imgsim_site.postgres.cluster import Cluster
from imgsim_site.postgres.server import running

PROBES, LOOKUPS, WARM_UP, POSTINGS_A_WORK = 1200, 100, 20, 200

_FILL = """
    INSERT INTO search_posting (word, signature, placement, owner_id, work_id)
    SELECT random(0, %s), hashint8extended(n, 0), 0, 1, n / %s FROM generate_series(1, %s::bigint) n
"""
# The other design: postgres_fdw brings every posting of the words, and the coordinator filters.
_THROUGH_THE_COORDINATOR = """
    WITH posting AS MATERIALIZED (
        SELECT word, signature, work_id, placement FROM search_posting WHERE word = ANY(%b)
    )
    SELECT string_agg(int8send(row << 32 | work_id) || int8send(placement::bigint << 32), '')
    FROM unnest(%b, %b) WITH ORDINALITY AS probe (word, signature, row) JOIN posting USING (word)
    WHERE posting.signature::bit(64) <~> probe.signature::bit(64) <= %s
"""


def cpu_seconds(cluster: Cluster) -> float:
    """Of the processes that serve its clients."""
    others = "backend_type = 'client backend' AND pid <> pg_backend_pid()"
    with psycopg.connect(cluster.address) as connection:
        pids = connection.execute(f"SELECT pid FROM pg_stat_activity WHERE {others}").fetchall()  # noqa: S608
    stats = [Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for (pid,) in pids]
    return sum(int(stat[11]) + int(stat[12]) for stat in stats) / os.sysconf("SC_CLK_TCK")


def measure(
    name: str, look_up: Callable[[Array, Array], Any], words: int, clusters: list[Cluster]
) -> None:
    rng = np.random.default_rng(0)
    queries = [
        (rng.integers(words, size=PROBES, dtype=np.int32), rng.integers(2**63, size=PROBES))
        for _ in range(WARM_UP + LOOKUPS)
    ]
    for query in queries[:WARM_UP]:
        look_up(*query)
    before = [*map(cpu_seconds, clusters), time.process_time()]
    for query in queries[WARM_UP:]:
        look_up(*query)
    after = [time.process_time(), *map(cpu_seconds, reversed(clusters))][::-1]
    spent = (np.array(after) - before) * 1000 / LOOKUPS
    print(f"| {name} |", " | ".join(f"{ms:.1f}" for ms in (*spent, spent.sum())), "|")


def compare(count: int, words: int, clusters: list[Cluster]) -> None:
    from search import postings, sql
    from search.shards.moving import move

    def as_served(words: Array, signatures: Array) -> Any:
        return postings.look_up(words, signatures, None)

    def through_the_coordinator(words: Array, signatures: Array) -> Any:
        return sql.execute(_THROUGH_THE_COORDINATOR, [words, words, signatures, MAX_HAMMING])

    sql.execute(_FILL, [words - 1, POSTINGS_A_WORK, count])
    sql.execute("VACUUM ANALYZE search_posting", [])
    print("| CPU ms a lookup | main database | shard 1 | shard 2 | imgsim | sum |")
    measure("One server", as_served, words, clusters)
    move([cluster.address for cluster in clusters[1:]], lambda _: None)
    measure("Each shard asked directly", as_served, words, clusters)
    measure("Through postgres_fdw", through_the_coordinator, words, clusters)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postings", type=int, default=1_000_000)
    parser.add_argument("--per-word", type=int, default=10)
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="imgsim-")))
        home.make_passable(folder)
        os.environ.update(IMGSIM_HOME=str(folder / "main"), DATABASE_URL="")
        os.environ["DJANGO_SETTINGS_MODULE"] = "imgsim_site.settings"
        django.setup()
        from django.conf import settings

        from imgsim_site import database

        programs = settings.IMGSIM_POSTGRES_PROGRAMS
        clusters = [Cluster(folder / name, programs) for name in ("main", "one", "two")]
        for cluster in clusters:
            home.prepare(cluster.home)
            stack.enter_context(running(cluster))
        database.migrate()
        compare(options.postings, options.postings // options.per_word, clusters)


if __name__ == "__main__":
    main()
