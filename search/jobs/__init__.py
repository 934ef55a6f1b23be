"""Background jobs. Each is safe to run twice.

Every command imports this package, so a job imports its use case only when it runs.
"""

from search.jobs import checks, files, upkeep, works

__all__ = ["checks", "files", "upkeep", "works"]
