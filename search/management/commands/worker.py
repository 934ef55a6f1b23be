from typing import Any

from search.jobs.worker import run_worker
from search.management.base import ProductCommand


class Command(ProductCommand):
    help = "Run background jobs without the web server, until SIGTERM or Ctrl-C."

    def handle(self, **options: Any) -> None:
        run_worker(handle_signals=True)
