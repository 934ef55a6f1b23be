from collections import Counter
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from search.management.base import ProductCommand


class Command(ProductCommand):
    help = "Register files and folders. Run it again to add what is new."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", metavar="PATH", nargs="+", type=Path)
        parser.add_argument("--owner", required=True, help="an account; created if it is missing")

    def handle(self, *, paths: list[Path], owner: str, **options: Any) -> None:
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        from search.folders import Status, list_files, register_files

        if missing := [str(path) for path in paths if not path.exists()]:
            raise CommandError(f"No such file or folder: {', '.join(missing)}")
        files = list_files(paths)
        counts: Counter[Status] = Counter()
        console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
        columns = [*Progress.get_default_columns(), MofNCompleteColumn()]
        with Progress(*columns, console=console, disable=not console.is_terminal) as progress:
            reports = register_files(self.account(owner), files)
            for report in progress.track(reports, len(files), description="Registering"):
                counts[report.status] += 1
                if report.reason:
                    console.print(f"{str(report.path)!r} {report.status}: {report.reason}")
        self.stdout.write(", ".join(f"{counts[status]} {status}" for status in Status) + ".")
        if counts[Status.FAILED]:
            raise CommandError("Some files could not be registered.")
