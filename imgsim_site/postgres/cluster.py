"""Where the embedded database lives, and how it is created and tuned."""

import hashlib
import os
import pwd
import shutil
import socket
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote

from imgsim_site.errors import StartupError
from imgsim_site.home import is_root, make_passable

USER = "imgsim"
DATABASE = "postgres"
PORT = 5432  # Only names the socket: the server listens on no network.
SOCKET_NAME = f".s.PGSQL.{PORT}"
MAX_SOCKET_PATH = 103  # The least that Linux and the BSDs allow.
MEGABYTE = 1 << 20


@dataclass(frozen=True)
class Cluster:
    home: Path
    programs: Path

    @property
    def folder(self) -> Path:
        return self.home / "postgres"

    @property
    def data(self) -> Path:
        return self.folder / "data"

    @property
    def log(self) -> Path:
        return self.folder / "server.log"

    @property
    def socket_folder(self) -> Path:
        folder = self.folder / "socket"
        # libpq takes a comma as the end of a host's name.
        if len(bytes(folder / SOCKET_NAME)) <= MAX_SOCKET_PATH and "," not in str(folder):
            return folder
        name = hashlib.sha256(bytes(folder)).hexdigest()[:16]
        return Path("/tmp", f"imgsim-{name}")  # noqa: S108 (`create` checks its owner)

    def lock(self, name: Literal["setup", "users", "keeper", "server", "kept"]) -> Path:
        """Return the file of one of the locks that coordinate the processes.

        setup: held while installing, creating, or starting a keeper.
        users: shared by every command that needs the database.
        keeper: held by the keeper.
        server: inherited by every PostgreSQL process.
        kept: held by the keeper while the server is one that it started.
        """
        return self.home / "locks" / f"postgres-{name}"

    @property
    def address(self) -> str:
        return f"postgresql://{USER}@{quote(str(self.socket_folder), safe='')}:{PORT}/{DATABASE}"

    def is_listening(self) -> bool:
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(str(self.socket_folder / SOCKET_NAME)) == 0

    def create(self) -> None:
        """Make whichever of the folders and the database are missing."""
        make_passable(self.folder)
        _make_server_folder(self.socket_folder)
        if self.data.exists():
            if self.data.stat().st_uid != _account()[0] and is_root():
                raise StartupError(
                    f"{self.data} belongs to another account. Run imgsim as that account, "
                    "or give the folder to `nobody` with chown -R."
                )
            return
        draft = self.folder / "data.new"
        shutil.rmtree(draft, ignore_errors=True)
        _make_server_folder(draft)
        # Trust is safe here: the only way in is a socket in a private folder.
        options = [f"--username={USER}", "--auth=trust", "--encoding=UTF8", "--locale=C"]
        options += ["--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
        initdb = self.launch("initdb", "-D", str(draft), *options, stdout=subprocess.PIPE)
        output, _ = initdb.communicate()
        if initdb.returncode:
            raise StartupError(f"Could not create the database:\n{output}")
        draft.rename(self.data)

    def launch(self, program: str, *arguments: str, **options: Any) -> subprocess.Popen[str]:
        """Start one of PostgreSQL's programs under the server's account."""
        if is_root():
            user, group = _account()
            options |= {"user": user, "group": group, "extra_groups": []}
        return subprocess.Popen(
            [self.programs / "bin" / program, *arguments],
            stdin=subprocess.DEVNULL,
            stderr=subprocess.STDOUT,
            cwd="/",
            env={"PATH": os.defpath, "LC_ALL": "C"},
            text=True,
            **options,
        )

    def check_reachable(self) -> None:
        """Under root, refuse a place that the server's account could not enter."""
        if not is_root():
            return
        for folder in (*self.folder.parents, *self.programs.parents):
            if folder.exists() and not folder.stat().st_mode & 0o001:
                raise StartupError(
                    f"PostgreSQL cannot run as root, and other accounts may not enter {folder}. "
                    "Set IMGSIM_HOME to a folder outside it, such as /var/lib/imgsim, "
                    "or set DATABASE_URL."
                )

    def server_arguments(self) -> list[str]:
        memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // MEGABYTE
        settings = {
            "listen_addresses": "",
            "unix_socket_directories": f'"{self.socket_folder}"',
            "max_connections": 150 + 3 * (os.cpu_count() or 1),
            # Buffers take memory only as the index grows into them.
            "shared_buffers": f"{min(max(memory // 8, 128), 8192)}MB",
            "effective_cache_size": f"{memory // 2}MB",
            "maintenance_work_mem": f"{min(max(memory // 32, 64), 1024)}MB",
            "work_mem": "16MB",
            # A lookup is hundreds of short index probes: compiling it or starting
            # workers for it costs more than running it.
            "jit": "off",
            "max_parallel_workers_per_gather": 0,
            "random_page_cost": 1.1,
            "io_method": "sync",
            # A work's postings dirty hundreds of index pages, and the first change to a page
            # after a checkpoint logs all of it.
            "max_wal_size": "4GB",
            "checkpoint_timeout": "15min",
            "wal_compression": "lz4",
            # Packing replaces rows all the time, and only a vacuum frees their space.
            "autovacuum_naptime": "10s",
            # Statements and error details can hold secrets.
            "log_min_error_statement": "panic",
            "log_error_verbosity": "terse",
            "log_checkpoints": "off",
            "timezone": "UTC",
        }
        return ["-D", str(self.data), *(f"--{name}={value}" for name, value in settings.items())]


def _account() -> tuple[int, int]:
    """Return the user and group that the server runs as."""
    if not is_root():
        return os.geteuid(), os.getegid()
    nobody = pwd.getpwnam("nobody")
    return nobody.pw_uid, nobody.pw_gid


def _make_server_folder(folder: Path) -> None:
    user, group = _account()
    try:
        folder.mkdir(mode=0o700)
    except FileExistsError:
        status = folder.lstat()
        if status.st_uid != user or status.st_mode & 0o077:
            raise StartupError(
                f"{folder} is not private to the account that runs PostgreSQL. "
                "Run imgsim as the account that made it, or remove it."
            ) from None
    else:
        os.chown(folder, user, group)
