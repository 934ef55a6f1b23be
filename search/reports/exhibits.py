"""The pictures of a case. They are drawn when asked for and never stored."""

from plugins.tasks.exhibits import Exhibit, Source, draw_exhibits
from search import files, pool
from search.errors import Forbidden, Unavailable
from search.reports.case import Case
from search.storage import Rendition


def exhibits_of(case: Case, *exhibits: Exhibit) -> list[bytes]:
    """A JPEG for each. All but the found picture give the work away."""
    if not case.shows_work and set(exhibits) != {Exhibit.FOUND}:
        raise Forbidden("Only its owner and reviewers may see the work.")
    try:
        work, found = Source(case.work.read_preview(), case.work.size), _found(case)
    except FileNotFoundError:
        raise Unavailable("missing_file", "A picture's file is missing from the store.") from None
    previews = {Exhibit.WORK: work, Exhibit.FOUND: found}
    ready = {
        exhibit: source.file
        for exhibit, source in previews.items()
        if source.frame == 0 and isinstance(source.file, bytes)
    }
    if missing := [exhibit for exhibit in exhibits if exhibit not in ready]:
        drawn = pool.run(draw_exhibits, missing, work, found, case.evidence)
        ready.update(zip(missing, drawn, strict=True))
    return [ready[exhibit] for exhibit in exhibits]


def _found(case: Case) -> Source:
    found, frame = case.found, case.evidence.frame
    if frame:  # a preview holds only the first
        return Source(files.original(found.sha256).source, found.size, frame)
    with files.open_rendition(found.sha256, Rendition.PREVIEW) as preview:
        return Source(preview.read(), found.size)
