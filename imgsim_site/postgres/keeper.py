"""The small process that runs PostgreSQL for as long as any command uses it.

Every user holds a shared lock. The keeper waits for the exclusive one, which it gets when the
last user ends, even by kill -9. Until then it starts the server again whenever that dies.
"""

import fcntl
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from imgsim_site.locks import locked, try_lock
from imgsim_site.postgres.cluster import SOCKET_NAME, Cluster

RESTART_DELAY = 0.5
FAST_SHUTDOWN = signal.SIGINT


def keep(cluster: Cluster) -> None:
    unused = threading.Event()
    # Left open: the lock must keep new users waiting until this process has gone.
    users = cluster.lock("users").open("ab")

    def wait_for_last_user() -> None:
        fcntl.flock(users, fcntl.LOCK_EX)
        unused.set()

    threading.Thread(target=wait_for_last_user, daemon=True).start()
    while not unused.is_set():
        with cluster.lock("server").open("ab") as server_lock:
            _clear_remains(cluster, server_lock)
            with locked(cluster.lock("kept")):
                _run_server(cluster, server_lock, unused)
        unused.wait(RESTART_DELAY)


def _clear_remains(cluster: Cluster, server_lock: BinaryIO) -> None:
    """Wait until no process of an earlier server is left; they all inherited its lock."""
    pid_file = cluster.data / "postmaster.pid"
    while not try_lock(server_lock):
        if cluster.is_listening():  # It outlived its keeper, so the file names the right process.
            with suppress(FileNotFoundError, ProcessLookupError):
                os.kill(int(pid_file.read_text().split()[0]), FAST_SHUTDOWN)
        time.sleep(0.1)
    # PostgreSQL would refuse to start if the id in these had passed to another process.
    pid_file.unlink(missing_ok=True)
    (cluster.socket_folder / f"{SOCKET_NAME}.lock").unlink(missing_ok=True)


def _run_server(cluster: Cluster, server_lock: BinaryIO, unused: threading.Event) -> None:
    server = cluster.launch(
        "postgres", *cluster.server_arguments(), pass_fds=[server_lock.fileno()]
    )
    while server.poll() is None:
        if unused.wait(0.2):
            server.send_signal(FAST_SHUTDOWN)
            server.wait()


if __name__ == "__main__":
    # A service manager signals every process at once; the users still need their database.
    signal.signal(signal.SIGTERM, lambda *_: None)
    keep(Cluster(home=Path(sys.argv[1]), programs=Path(sys.argv[2])))
    os._exit(0)
