"""Deleting the files that a backup held on to."""

from procrastinate.contrib.django import app

from search.jobs.base import RETRY


@app.task(retry=RETRY)
def release_files(sha256: str) -> None:
    from search import files

    files.release(sha256)
