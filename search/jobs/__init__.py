"""Background jobs. Each is safe to run twice.

Every command imports this package, so a job imports its use case only when it runs.
"""

from search.jobs import accounts, batches, checks, files, upkeep, watches, webhooks, works

__all__ = ["accounts", "batches", "checks", "files", "upkeep", "watches", "webhooks", "works"]
