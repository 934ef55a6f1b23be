"""Programs that `make test` cannot install. CI has them all, and allows no skip."""

import os
import shutil

import pytest


def program(reason, *names):
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        give_up = pytest.fail if os.environ.get("IMGSIM_TESTS_NEED_PROGRAMS") else pytest.skip
        give_up(reason)
    return path
