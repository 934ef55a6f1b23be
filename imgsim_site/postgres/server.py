"""Share the embedded server among the commands that run on one home."""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import psycopg

from imgsim_site.errors import StartupError
from imgsim_site.locks import is_locked, locked, try_lock
from imgsim_site.postgres import programs
from imgsim_site.postgres.cluster import Cluster

START_TIMEOUT = 20
MAX_LOG_BYTES = 10_000_000


@contextmanager
def running(cluster: Cluster) -> Iterator[None]:
    """Keep the server up inside the block. It stops when its last user leaves."""
    try:
        with locked(cluster.lock("users"), shared=True):
            with locked(cluster.lock("setup")):
                cluster.check_reachable()
                programs.install(cluster.programs)
                cluster.create()
            _wait_until_ready(cluster)
            yield
    finally:
        _wait_if_stopping(cluster)


def ensure_keeper(cluster: Cluster) -> None:
    """Start the process that runs the server, unless it is there."""
    with locked(cluster.lock("setup")), cluster.lock("keeper").open("ab") as keeper_lock:
        if not try_lock(keeper_lock):
            return
        cluster.log.touch(mode=0o600)
        if cluster.log.stat().st_size > MAX_LOG_BYTES:
            cluster.log.write_bytes(b"")
        module = "imgsim_site.postgres.keeper"
        with cluster.log.open("ab") as log:
            subprocess.Popen(
                [sys.executable, "-P", "-m", module, cluster.home, cluster.programs],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[keeper_lock.fileno()],
                start_new_session=True,  # Ctrl-C in one command must not reach the others' server.
            )


def _wait_until_ready(cluster: Cluster) -> None:
    deadline = time.monotonic() + START_TIMEOUT
    while True:
        ensure_keeper(cluster)  # Each time round: the last keeper may have been about to exit.
        # A server that outlived its keeper answers too, but is about to be replaced.
        kept = is_locked(cluster.lock("kept"))
        state = psycopg.pq.PGconn.ping(cluster.address.encode())
        if kept and state == psycopg.pq.Ping.OK:
            return
        if state == psycopg.pq.Ping.REJECT:  # Recovery after a crash takes as long as it takes.
            deadline = time.monotonic() + START_TIMEOUT
        if time.monotonic() > deadline:
            last_lines = cluster.log.read_text(errors="replace").splitlines()[-5:]
            raise StartupError(
                "\n".join([f"PostgreSQL did not start. The end of {cluster.log}:", *last_lines])
            )
        time.sleep(0.02)


def _wait_if_stopping(cluster: Cluster) -> None:
    """If this was the last user, return only once the server is down."""
    while not is_locked(cluster.lock("users")) and is_locked(cluster.lock("keeper")):
        time.sleep(0.01)
    with locked(cluster.lock("users"), shared=True):
        pass
