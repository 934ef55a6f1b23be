"""gunicorn with one threaded web process, which also owns the pool and runs the jobs.

The first process only supervises: if the web process dies, it forks a new one.
"""

import gc
import io
import os
import socket
import struct
import sys
import threading
from types import FrameType
from typing import NoReturn

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.core.management import CommandError, call_command
from gunicorn.app.base import BaseApplication
from gunicorn.arbiter import Arbiter
from gunicorn.workers.gthread import ThreadWorker

from imgsim_site.errors import StartupError
from imgsim_site.serving import companions
from search import pool

SPARE_THREADS = 8  # For pages, and for turning requests away while the pool's queue is full.
STALLED_CLIENT_SECONDS = 60


class WebProcess(ThreadWorker):  # type: ignore[misc]
    def handle_quit(self, signal: int, frame: FrameType | None) -> None:
        """Let Ctrl-C, like SIGTERM, finish the requests in hand."""
        self.handle_exit(signal, frame)

    def run(self) -> None:
        if self.age == 1:  # Not for a replacement.
            companions.announce()
        companions.start()
        super().run()
        pool.stop()
        # Threads may be stuck on a slow client or a long job; nothing they hold needs closing.
        os._exit(0)


class WebServer(BaseApplication):  # type: ignore[misc]
    def __init__(self, listener: socket.socket) -> None:
        # Connections inherit these. gunicorn would give a stalled client a thread for ever.
        patience = struct.pack("ll", STALLED_CLIENT_SECONDS, 0)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, patience)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, patience)
        self._listener = listener.detach()
        self._lifeline, self._supervisor_end = os.pipe()
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": f"fd://{self._listener}",
            "workers": 1,
            "worker_class": WebProcess,
            "threads": settings.IMGSIM_PROCESSES + pool.QUEUE_LENGTH + SPARE_THREADS,
            "keepalive": 75,  # Longer than proxies keep an idle connection.
            "timeout": 120,
            "graceful_timeout": 20,
            "loglevel": "warning",
            "logger_class": "imgsim_site.serving.logs.ServerLog",
            "control_socket_disable": True,
            "worker_tmp_dir": str(settings.IMGSIM_HOME / "locks"),
            "umask": 0o077,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> WSGIHandler:
        """Runs in the web process."""
        os.close(self._supervisor_end)
        threading.Thread(target=self._exit_with_supervisor, daemon=True).start()
        try:
            _check_set_up()
        except (CommandError, StartupError) as error:
            sys.stderr.write(f"imgsim: {error}\n")
            os._exit(Arbiter.WORKER_BOOT_ERROR)
        application = WSGIHandler()
        gc.freeze()  # Or a full collection walks every imported object in mid-request.
        return application

    def _exit_with_supervisor(self) -> NoReturn:
        """After kill -9, free the port and the home at once."""
        os.read(self._lifeline, 1)
        os._exit(1)


def _check_set_up() -> None:
    from plugins import registry
    from plugins.contracts import PluginError

    try:
        for name in settings.IMGSIM_DESCRIPTORS:
            registry.metric_for(registry.descriptor(name))
    except PluginError as error:
        raise StartupError(f"IMGSIM_DESCRIPTORS cannot be used. {error}") from error
    call_command("check", stdout=io.StringIO())
