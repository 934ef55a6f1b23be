from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Fault:
    kind: str  # such as "missing original"
    subject: str
    repair: Callable[[], object] | None = None  # None: only a backup can mend it
