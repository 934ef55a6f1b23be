import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.core.management import CommandError, CommandParser

from search.management.base import ProductCommand
from search.models import User

if TYPE_CHECKING:
    from search.copies import Findings


class Command(ProductCommand):
    help = "Search the registered works with an image file."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)
        parser.add_argument("--mode", default="copy", help="what to look for (copy)")
        parser.add_argument("--limit", type=int, default=20, help="the most results (20)")
        parser.add_argument("--owner", help="search as this account (all works)")
        parser.add_argument("--json", action="store_true", help="print what the API would reply")

    def handle(self, *, file: Path, mode: str, limit: int, **options: Any) -> None:
        from descriptors.imaging import UnusableImage
        from search.find import Query, find
        from search.results import describe_findings
        from search.uploads import Upload

        user = self._user(options["owner"])
        try:
            findings = find(user, Query(Upload.from_path(file), mode, limit))
        except (OSError, UnusableImage) as error:
            raise CommandError(f"{file}: {error}") from error
        if options["json"]:
            self.stdout.write(json.dumps(describe_findings(user, findings), indent=2))
        else:
            self._print(findings)

    def _user(self, name: str | None) -> User | None:
        try:
            return User.objects.get(username=name) if name else None
        except User.DoesNotExist:
            raise CommandError(f"There is no account named {name}.") from None

    def _print(self, findings: "Findings") -> None:
        if findings.too_little_detail:
            self.stdout.write("The picture has too little detail to search by.")
        elif not findings.results:
            self.stdout.write("Nothing was found.")
        for hit in findings.results:
            work, evidence = hit.work, hit.evidence
            # repr() keeps a title's control characters away from the terminal.
            name = repr(work.external_id or str(work))
            line = f"{evidence.verdict:<11}{evidence.score:.2f}  {work.public_id}  {name}"
            self.stdout.write(f"{line}  {', '.join(evidence.edits or ())}".rstrip())
