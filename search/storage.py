"""Where pictures lie. All three files of a picture are named by the SHA-256 of its original."""

import os
import tempfile
from enum import StrEnum
from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage


class Rendition(StrEnum):
    ORIGINAL = "original"
    PREVIEW = "preview"
    THUMBNAIL = "thumbnail"

    def name_for(self, sha256: str) -> str:
        return f"{self}s/{sha256[:2]}/{sha256}"

    def read(self, sha256: str) -> bytes:
        with pictures.open(self.name_for(sha256)) as file:
            return bytes(file.read())


class DurableStorage(FileSystemStorage):
    """A saved file is whole and on the disk, or not there at all. Saving again replaces it."""

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def _save(self, name: str, content: "File[bytes]") -> str:
        path = Path(self.path(name))
        _make_folder(path.parent)
        handle, draft = tempfile.mkstemp(dir=path.parent, prefix=".draft-")
        try:
            with os.fdopen(handle, "wb") as file:
                file.writelines(content.chunks())
                file.flush()
                os.fsync(file)
            Path(draft).replace(path)
        except BaseException:
            Path(draft).unlink()
            raise
        _sync_folder(path.parent)
        return name


pictures = DurableStorage()


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
        _sync_folder(folder.parent)


def _sync_folder(folder: Path) -> None:
    handle = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)
