"""Keeps a picture's files for as long as a work or a check uses them, and no longer.

Both the adding of a user and the deleting of the files hold the picture's lock in PostgreSQL, so
a deletion never takes files from under a registration of the same bytes.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from pathlib import Path

from django.core.files import File
from django.core.files.base import ContentFile
from django.db import Error, transaction

from plugins.tasks import PreparedWork, prepare_work
from search import pool, sql
from search.models import Check, Work
from search.storage import Rendition, pictures
from search.uploads import Upload

_writers = ThreadPoolExecutor(thread_name_prefix="write-ahead")


@contextmanager
def keeping(image: Upload, prepared: PreparedWork | None = None) -> Iterator[None]:
    """A transaction in which the files are durable and a row may start to use them."""
    with _released_on_failure(image.sha256), _locked(image.sha256):
        _save(image.sha256, Rendition.ORIGINAL, image.source)
        if prepared:
            _save_previews(image.sha256, prepared)
        yield


@contextmanager
def writing_ahead(image: Upload) -> Iterator[None]:
    """Write the original while the block runs, so that `keeping` need not wait for the disk."""
    with _released_on_failure(image.sha256):
        writing = _writers.submit(_save, image.sha256, Rendition.ORIGINAL, image.source)
        try:
            yield
        finally:
            wait([writing])  # if it failed, `keeping` tries again and raises


def release(sha256: str) -> None:
    """Delete the picture's files unless something uses them. Call it outside a transaction."""
    with _locked(sha256):
        if not _in_use(sha256):
            for rendition in Rendition:
                pictures.delete(rendition.name_for(sha256))


def original(sha256: str) -> Upload:
    return Upload.from_path(Path(pictures.path(Rendition.ORIGINAL.name_for(sha256))))


def open_rendition(sha256: str, rendition: Rendition) -> "File[bytes]":
    """A check's preview and thumbnail are made when first wanted. Raises FileNotFoundError."""
    name = rendition.name_for(sha256)
    if not pictures.exists(name):
        prepared = pool.run(prepare_work, original(sha256).source, ())
        with _locked(sha256):
            if _in_use(sha256):
                _save_previews(sha256, prepared)
    return pictures.open(name)


def _save_previews(sha256: str, prepared: PreparedWork) -> None:
    _save(sha256, Rendition.PREVIEW, prepared.preview)
    _save(sha256, Rendition.THUMBNAIL, prepared.thumbnail)


def _save(sha256: str, rendition: Rendition, source: bytes | Path) -> None:
    name = rendition.name_for(sha256)
    if not pictures.exists(name):
        with ContentFile(source) if isinstance(source, bytes) else File(source.open("rb")) as file:
            pictures.save(name, file)


def _in_use(sha256: str) -> bool:
    return any(model.objects.filter(sha256=sha256).exists() for model in (Work, Check))


@contextmanager
def _locked(sha256: str) -> Iterator[None]:
    with transaction.atomic():
        sql.execute("SELECT 1 FROM pg_advisory_xact_lock(%s::bigint)", [int(sha256[:15], 16)])
        yield


@contextmanager
def _released_on_failure(sha256: str) -> Iterator[None]:
    try:
        yield
    except BaseException:
        with suppress(Error, OSError):  # the first fault is the one to report
            release(sha256)
        raise
