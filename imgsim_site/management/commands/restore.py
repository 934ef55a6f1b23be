from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser
from django.db import Error

from search.management.base import ProductCommand


class Command(ProductCommand):
    help = "Restore a backup into an empty home, or an empty database at DATABASE_URL."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, help="made by `imgsim backup`")

    def handle(self, *, folder: Path, **options: Any) -> None:
        from imgsim_site.backups.restoring import restore

        try:
            manifest = restore(folder)
        except (OSError, Error) as error:
            raise CommandError(f"Restoring stopped, and can be run again: {error}") from error
        self.stdout.write(f"Restored the backup of {manifest.created_at}.")
