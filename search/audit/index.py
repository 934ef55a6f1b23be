"""Faults in what was computed from the works: postings and features."""

from collections.abc import Iterator
from functools import partial

from django.db import transaction

from plugins.tasks import prepare_work
from search import files, pool, postings, sql
from search.audit.fault import Fault
from search.models import Work

# One statement sees one moment, so registering and deleting cannot confuse it.
_MISMATCHED = """
    SELECT coalesce(work.id, posted.work_id), work.id IS NULL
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
    mismatched = sql.execute(_MISMATCHED, [])
    if strays := [key for key, is_stray in mismatched if is_stray]:
        repair = partial(sql.execute, _DELETE_STRAYS, [strays])
        yield Fault("orphaned postings", f"those of {len(strays):,} former works", repair)
    wrong = [key for key, is_stray in mismatched if not is_stray]
    for work in Work.objects.filter(pk__in=wrong).only("public_id", "sha256"):
        yield Fault("wrong postings", f"work {work.public_id}", partial(_post_again, work))


def _post_again(work: Work) -> None:
    made = pool.run(prepare_work, files.original(work.sha256).source, ()).postings
    with transaction.atomic():
        for locked in Work.objects.select_for_update(no_key=True).filter(pk=work.pk):
            # Not by its words, which may be what is wrong.
            sql.execute("DELETE FROM search_posting WHERE work_id = %s", [work.pk])
            Work.objects.filter(pk=work.pk).update(words=made.words.tobytes())
            postings.insert(locked, made)
