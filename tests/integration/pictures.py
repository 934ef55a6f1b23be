import io
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from PIL import Image

from tests.search.helpers import encoded


def small_picture(seed):
    blobs = np.random.default_rng(seed).integers(0, 256, (12, 16, 3), np.uint8)
    return encoded(Image.fromarray(blobs).resize((160, 120), Image.Resampling.BICUBIC))


def zipped(files, compression=ZIP_DEFLATED):
    buffer = io.BytesIO()
    with ZipFile(buffer, "w", compression) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()
