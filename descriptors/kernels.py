"""How inner loops are compiled."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

import numba

P = ParamSpec("P")
R = TypeVar("R")


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile once and keep the result on disk. Inputs must be finite, as fastmath assumes."""
    compiler = numba.njit(cache=True, fastmath=True, nogil=True, error_model="numpy")
    return cast("Callable[P, R]", compiler(function))
