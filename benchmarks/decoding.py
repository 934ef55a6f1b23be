"""CPU time and peak memory of decoding, by format and size.

python -m benchmarks.decoding PHOTOS [--megapixels 2 20 150] [--formats JPEG PNG]
"""

import argparse
import multiprocessing
import re
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle
from pathlib import Path
from typing import Any, TypeVar

import cv2
from PIL import Image, ImageOps

from descriptors.imaging import decode

AREA = 500_000
TILE = (500, 333)
FORMATS: dict[str, tuple[str, dict[str, Any]]] = {
    "JPEG": ("JPEG", {"quality": 90}),
    "progressive": ("JPEG", {"quality": 90, "progressive": True}),
    "PNG": ("PNG", {"compress_level": 1}),
    "TIFF": ("TIFF", {}),
    "WebP": ("WEBP", {"quality": 80, "method": 0}),
    "AVIF": ("AVIF", {"speed": 10}),
}

Result = TypeVar("Result")


def write_mosaic(photos: list[Path], megapixels: float, name: str, path: Path) -> None:
    """Many photos side by side, since one enlarged photo would be unnaturally easy to decode."""
    tiles = [ImageOps.fit(Image.open(photo).convert("RGB"), TILE) for photo in photos]
    height = round((megapixels * 1e6 / 1.5) ** 0.5)
    mosaic = Image.new("RGB", (round(1.5 * height), height))
    corners = [(x, y) for y in range(0, height, TILE[1]) for x in range(0, mosaic.width, TILE[0])]
    for corner, tile in zip(corners, cycle(tiles)):
        mosaic.paste(tile, corner)
    kind, options = FORMATS[name]
    mosaic.save(path, kind, **options)


def peak_mebibytes() -> float:
    """From Linux's /proc, because getrusage also counts the process that started this one."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def measure(path: Path, warm_up: Path) -> tuple[float, float]:
    """The least CPU seconds of up to five runs, and how far the first raises peak memory."""
    cv2.setNumThreads(1)
    decode(warm_up, AREA)
    before = peak_mebibytes()
    seconds: list[float] = []
    peaks = []
    while len(seconds) < 5 and sum(seconds) < 1:
        start = time.process_time()
        decode(path, AREA)
        seconds.append(time.process_time() - start)
        peaks.append(peak_mebibytes() - before)
    return min(seconds), peaks[0]


def in_fresh_process(function: Callable[..., Result], *arguments: object) -> Result:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of JPEG photos")
    parser.add_argument("--megapixels", type=float, nargs="+", default=[2, 20, 150])
    parser.add_argument("--formats", choices=FORMATS, nargs="+", default=list(FORMATS))
    arguments = parser.parse_args()
    photos = sorted(arguments.photos.rglob("*.jpg"))[:24]
    if not photos:
        parser.error(f"there is no .jpg file in {arguments.photos}")

    print("| format | megapixels | file, MB | CPU, ms | peak memory, MiB |\n" + "| --- " * 5 + "|")
    with tempfile.TemporaryDirectory() as folder:
        path, warm_up = Path(folder, "mosaic"), Path(folder, "warm-up")
        for name in arguments.formats:
            write_mosaic(photos[:1], 0.01, name, warm_up)
            for megapixels in arguments.megapixels:
                try:
                    in_fresh_process(write_mosaic, photos, megapixels, name, path)
                except ValueError:  # lossy WebP cannot hold this much detail
                    print(f"| {name} | {megapixels:g} | cannot be written | | |")
                    continue
                seconds, memory = in_fresh_process(measure, path, warm_up)
                print(
                    f"| {name} | {megapixels:g} | {path.stat().st_size / 1e6:.1f} "
                    f"| {1000 * seconds:,.0f} | {memory:,.0f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
