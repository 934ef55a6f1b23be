"""Install PostgreSQL and pgvector from conda-forge."""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import BinaryIO

from imgsim_site.errors import StartupError
from imgsim_site.home import make_passable
from imgsim_site.locks import locked

PACKAGES = ("postgresql 18.*", "pgvector >=0.8")


def install(prefix: Path) -> None:
    """Make `prefix/bin/postgres` available. A finished install needs no network."""
    if _is_installed(prefix):
        return
    if not prefix.parent.exists():
        make_passable(prefix.parent)
    with locked(prefix.with_name(f"{prefix.name}.lock")) as lock:
        if _is_installed(prefix):
            return
        _clear(prefix)
        sys.stderr.write("Installing PostgreSQL and pgvector from conda-forge (once).\n")
        prefix.mkdir(exist_ok=True)
        prefix.chmod(0o755)
        _marker(prefix).touch()
        _download(prefix, lock)
        _marker(prefix).write_bytes(bytes(prefix))


def _marker(prefix: Path) -> Path:
    return prefix / "installed-by-imgsim"


def _is_installed(prefix: Path) -> bool:
    # The programs have their path built in, so a moved install counts as none.
    marker = _marker(prefix)
    return marker.exists() and marker.read_bytes() == bytes(prefix)


def _clear(prefix: Path) -> None:
    """Remove an interrupted or moved install, but never someone else's files."""
    if _marker(prefix).exists():
        shutil.rmtree(prefix)
    elif prefix.exists() and any(prefix.iterdir()):
        raise StartupError(
            f"Cannot install PostgreSQL into {prefix}, which holds other files. "
            "Set IMGSIM_POSTGRES_PROGRAMS to a new folder."
        )


def _download(prefix: Path, lock: BinaryIO) -> None:
    download = subprocess.run(
        [sys.executable, "-P", "-m", "imgsim_site.postgres.download", prefix, *PACKAGES],
        capture_output=True,
        text=True,
        umask=0o022,  # Under root, another account runs these programs.
        pass_fds=[lock.fileno()],  # If we are killed, the next install waits for this one.
        check=False,
    )
    if download.returncode:
        raise StartupError(
            f"Could not install PostgreSQL from conda-forge: {download.stderr.strip()}\n"
            "Check the network and try again, or set DATABASE_URL to a server that has pgvector."
        )
