"""What runs in the web process beside the requests."""

import logging
import sys
import threading
from collections.abc import Callable

from django.conf import settings
from django.db import connections

from imgsim_site.postgres.server import ensure_keeper
from search import accounts, pool

logger = logging.getLogger(__name__)

REPEAT_SECONDS = 2


class Companions:
    def __init__(self) -> None:
        self._stopping = threading.Event()

    def start(self) -> None:
        for abandoned in settings.FILE_UPLOAD_TEMP_DIR.glob("*.upload*"):
            abandoned.unlink(missing_ok=True)
        threading.Thread(target=self._warm_up_then_work, daemon=True).start()
        if cluster := settings.IMGSIM_CLUSTER:
            threading.Thread(
                target=self._repeat, args=[lambda: ensure_keeper(cluster)], daemon=True
            ).start()

    def stop(self) -> None:
        self._stopping.set()
        pool.stop()

    def _warm_up_then_work(self) -> None:
        pool.start()

    def _repeat(self, task: Callable[[], None]) -> None:
        while not self._stopping.is_set():
            try:
                task()
            except Exception:
                logger.exception("A background task failed, and will start again.")
            self._stopping.wait(REPEAT_SECONDS)


def announce() -> None:
    lines = [f"imgsim is at {settings.IMGSIM_URL}/ with its data in {settings.IMGSIM_HOME}"]
    if link := accounts.setup_link():
        lines.append(f"Create the first administrator: {settings.IMGSIM_URL}{link}")
    connections.close_all()
    sys.stdout.write("\n".join(lines) + "\n")
    sys.stdout.flush()
