"""Faults in what was computed from the works: postings and features."""

from collections.abc import Iterator
from functools import partial

from django.core.management import call_command
from django.db import OperationalError, transaction

from plugins.tasks import prepare_work
from search import files, pool, postings, sql, vectors, versions
from search.audit.fault import Fault
from search.errors import Unavailable
from search.models import Work
from search.shards.moments import one_moment

_MISMATCHED = """
    SELECT coalesce(work.id, posted.work_id), work.id IS NULL, posted.count IS NOT NULL
    FROM search_work AS work FULL JOIN (
        SELECT work_id, owner_id, count(*) FROM search_posting GROUP BY work_id, owner_id
    ) AS posted ON (posted.work_id, posted.owner_id) = (work.id, work.owner_id)
    WHERE length(work.words) / 4 IS DISTINCT FROM coalesce(posted.count, 0)
"""
_DELETE_STRAYS = """
    DELETE FROM search_posting AS posting WHERE work_id = ANY(%s::integer[]) AND NOT EXISTS (
        SELECT FROM search_work WHERE (id, owner_id) = (posting.work_id, posting.owner_id)
    )
"""


def index_faults() -> Iterator[Fault]:
    yield from _posting_faults()
    yield from _stale_features()


def _stale_features() -> Iterator[Fault]:
    if not Work.objects.exists():
        return
    served, stale = versions.served(), []
    for space in versions.newest():
        if lacking := versions.works_lacking(space).count():
            stale.append(f"{space.descriptor} {space.version} is missing for {lacking:,} works")
        elif served.get(space.descriptor) != space.version:
            stale.append(f"{space.descriptor} {space.version} is not in use yet")
        elif not vectors.has_index(space):
            stale.append(f"{space.descriptor} {space.version} has no index")
    if stale:
        yield Fault("stale features", "; ".join(stale), partial(call_command, "reindex"))


def _mismatched() -> list[tuple[int, bool, bool]]:
    """At one moment, so that registering and deleting cannot confuse it."""
    try:
        with one_moment():
            sql.execute("SET LOCAL enable_partitionwise_aggregate = on", [])  # Any shards count.
            return sql.execute(_MISMATCHED, [])
    except OperationalError as error:
        raise Unavailable("database_unavailable", f"The index cannot be read: {error}") from error


def _posting_faults() -> Iterator[Fault]:
    mismatched = _mismatched()
    if strays := [key for key, is_stray, _ in mismatched if is_stray]:
        delete = partial(sql.execute, _DELETE_STRAYS, [strays])
        yield Fault("orphaned postings", f"those of {len(strays):,} former works", delete)
    wrong = {key: has_some for key, is_stray, has_some in mismatched if not is_stray}
    for work in Work.objects.filter(pk__in=wrong).only("public_id", "sha256"):
        repair = partial(_post_again, work, has_some=wrong[work.pk])
        yield Fault("wrong postings", f"work {work.public_id}", repair)


def _post_again(work: Work, *, has_some: bool) -> None:
    made = pool.run(prepare_work, files.original(work.sha256).source, ()).postings
    with transaction.atomic():
        for locked in Work.objects.select_for_update(no_key=True).filter(pk=work.pk):
            postings.delete(locked)
            if has_some:  # a scan of the whole table, as its list of words may be what is wrong
                sql.execute("DELETE FROM search_posting WHERE work_id = %s", [work.pk])
            Work.objects.filter(pk=work.pk).update(words=made.words.tobytes())
            postings.insert(locked, made)
