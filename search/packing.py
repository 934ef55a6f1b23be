"""Gathers each word's postings into few rows, which makes the index small and a lookup quick.

A registration only adds rows, one for each posting, so that none waits for another. Every few
works, a slice of the vocabulary is packed. The slice narrows as the library grows, so the cost for
each work stays the same.
"""

import numpy as np
from django.db import transaction

from descriptors.arrays import Array
from descriptors.copies.records import POSTING, WORD_COUNT
from search import posting_rows, sql
from search.posting_rows import Rows

FEWEST_WORKS = 2000  # until then, most words have one posting at most
EVERY = 8  # works
GROWTH = 1 / 12  # of the library, in the time that it takes to pack every word once
LONGEST_LIST = 256  # postings; a word with more is split by the first bits of their signatures
MOST_MASK_BITS = 15
MOST_IN_A_ROW = 96  # PostgreSQL would compress a longer row, or move it out of its page

_GOLDEN_RATIO = (1 + 5**0.5) / 2  # its multiples spread evenly, wherever they start
_LOOSE_WORDS = f"""
    SELECT string_agg(int4send(word), '') FROM (
        SELECT word FROM search_posting WHERE word >= %s AND word < %s GROUP BY word
        HAVING count(*) > 1 AND bool_or(mask = 0 AND length(postings) = {POSTING.itemsize})
    ) AS loose
"""  # noqa: S608


def take_turn(work_id: int) -> None:
    """Call it once a work's postings are committed."""
    if work_id % EVERY == 0 and (works := most_works()) >= FEWEST_WORKS:
        middle = work_id // EVERY * _GOLDEN_RATIO % 1
        reach = EVERY / (GROWTH * works) / 2
        pack(int((middle - reach) * WORD_COUNT), int((middle + reach) * WORD_COUNT) + 1)


def most_works() -> int:
    """Deleted works may be counted too, as an exact count would read the whole table."""
    return int(sql.execute("SELECT coalesce(max(id), 0) FROM search_work", [])[0][0])


def pack(first_word: int, end_word: int) -> None:
    """Unless rows are being rewritten already: these words will have another turn."""
    with transaction.atomic():
        if posting_rows.start_rewriting(wait=False):
            [(listed,)] = sql.execute(_LOOSE_WORDS, [first_word, end_word])
            loose = posting_rows.take_out("word = ANY(%b)", [*sql.integers(listed, columns=1)])
            posting_rows.write(packed(loose.word_of_each, loose.postings))


def packed(words: Array, postings: Array) -> Rows:
    """The rows for all the postings of some words. `words` has each posting's.

    A lookup reads only the rows whose masked bits are its own signature's. So a common word costs
    no more than LONGEST_LIST, and the postings passed over are those least like the query's.
    """
    _, which, totals = np.unique(words, return_inverse=True, return_counts=True)
    mask_bits = np.ceil(np.log2(totals / LONGEST_LIST)).clip(0, MOST_MASK_BITS).astype(np.int64)
    masks = (1 << mask_bits)[which] - 1
    lists = words.astype(np.int64) << MOST_MASK_BITS | postings["signature"] & masks
    order = np.lexsort((postings["work"], postings["owner"], lists))
    lists = lists[order]
    place_in_list = np.arange(len(lists)) - np.searchsorted(lists, lists)
    starts = np.flatnonzero(place_in_list % MOST_IN_A_ROW == 0)
    firsts = order[starts]
    return Rows(words[firsts], masks[firsts], np.diff(starts, append=len(lists)), postings[order])
