"""Fetch conda-forge packages. A program of its own, so that no server keeps rattler's memory."""

import asyncio
import sys
import tempfile
from pathlib import Path

import rattler


async def download(prefix: Path, packages: list[str]) -> None:
    with tempfile.TemporaryDirectory(dir=prefix) as cache:
        records = await rattler.solve(
            ["conda-forge"],
            packages,
            gateway=rattler.Gateway(cache_dir=Path(cache, "index")),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(
            records, prefix, cache_dir=Path(cache, "packages"), show_progress=False
        )


if __name__ == "__main__":
    try:
        asyncio.run(download(Path(sys.argv[1]).absolute(), sys.argv[2:]))
    except Exception as error:  # noqa: BLE001 (rattler's errors share no narrower base class)
        sys.exit(str(error))
