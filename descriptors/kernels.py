"""How inner loops are compiled."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, ParamSpec, TypeVar, cast

P = ParamSpec("P")
R = TypeVar("R")

_loaded: list[Any] = []


class _Kernel:
    """Loads numba at the first call, so that the web process and the commands never do."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def __call__(self, *arguments: Any) -> Any:
        return self.compiled(*arguments)

    @cached_property
    def compiled(self) -> Any:
        import numba

        # A kernel can only call another that numba knows.
        names = self._function.__globals__
        for name in self._function.__code__.co_names:
            if isinstance(names.get(name), _Kernel):
                names[name] = names[name].compiled
        compiler = numba.njit(cache=True, fastmath=True, nogil=True, error_model="numpy")
        _loaded.append(compiler(self._function))
        return _loaded[-1]


def any_was_compiled() -> bool:
    """Whether this process has had to compile a kernel, and not only read it from the disk."""
    return any(dispatcher.stats.cache_misses for dispatcher in _loaded)


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile once and keep the result on disk. Inputs must be finite, as fastmath assumes."""
    return cast("Callable[P, R]", _Kernel(function))
