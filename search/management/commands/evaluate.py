import random
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.core.management import CommandError, CommandParser

from search.management.base import ProductCommand
from search.management.photos import photos_in

if TYPE_CHECKING:
    from plugins.evaluation.base import Table
    from plugins.evaluation.examples import Labelled

DESCRIPTORS = "ehd,opponent-sift,pca-sift,c-sift,sift,dcd,appearance"
MIN_SETS = 3
CUT_OBJECTS = 20


class Command(ProductCommand):
    help = "Run the published tests on a folder of photos, and print and plot their tables."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        add, default = parser.add_argument, " (%(default)s)"
        add("folder", metavar="FOLDER", type=Path, help="photos; its subfolders are categories")
        add(
            "--objects",
            metavar="FOLDER",
            type=Path,
            help="a subfolder for each object, with object.* and photos that show it",
        )
        add("--photos", type=int, default=300, help=f"the most photos of FOLDER to use{default}")
        add("--sets", type=int, default=30, help=f"how many of them get copies{default}")
        add("--descriptors", default=DESCRIPTORS, help=f"to compare{default}")
        add("--output", type=Path, default="evaluation", help=f"the folder for plots{default}")

    def handle(self, *, folder: Path, output: Path, **options: Any) -> None:
        from rich.console import Console

        from descriptors.imaging import UnusableImage
        from plugins import registry
        from plugins.contracts import PluginError
        from plugins.evaluation.report import as_text, plot

        photos = self._readable(folder, options["photos"])
        if min(len(photos), options["sets"]) < MIN_SETS:
            raise CommandError(f"The tests need at least {MIN_SETS} photos and {MIN_SETS} sets.")
        console = Console(
            markup=False, highlight=False, width=None if self.stdout.isatty() else 140
        )
        try:
            names = [
                registry.descriptor(name.strip()).name for name in options["descriptors"].split(",")
            ]
            objects = self._objects(options["objects"], photos)
            output.mkdir(parents=True, exist_ok=True)
            console.print("The published figures are from other photos, so compare with care.\n")
            for table in self._tables(folder, photos, objects, names, options["sets"]):
                console.print(as_text(table), f"Plotted in {plot(table, output)}\n")
        except (PluginError, UnusableImage, OSError) as error:
            raise CommandError(str(error)) from error

    def _tables(
        self,
        folder: Path,
        photos: list[Path],
        objects: "tuple[Labelled, Labelled, str]",
        descriptors: list[str],
        sets: int,
    ) -> "Iterator[Table]":
        from plugins.evaluation.base import processes
        from plugins.evaluation.copies import copy_tables
        from plugins.evaluation.examples import object_table, similar_table
        from plugins.evaluation.speed import speed_table

        categories = _by_subfolder(folder, photos)
        with processes(settings.IMGSIM_PROCESSES) as pool:
            yield from copy_tables(photos, min(sets, len(photos)), pool)
            if len(set(categories.labels)) > 1:
                yield similar_table(categories, descriptors, pool)
            else:
                self.stderr.write("Skipped similar images: FOLDER needs two or more subfolders.")
            yield object_table(objects[0], objects[1], descriptors, pool, objects[2])
        yield speed_table(photos, settings.IMGSIM_PROCESSES)

    def _readable(self, folder: Path, most: int | None = None) -> list[Path]:
        """A sample that is the same each time, without the damaged files."""
        from descriptors.imaging import UnusableImage, decode

        photos, readable = photos_in([folder]), []
        random.Random(0).shuffle(photos)  # noqa: S311
        for photo in photos[: None if most is None else max(most, 0)]:
            try:
                decode(photo, 10_000)
                readable.append(photo)
            except UnusableImage as error:
                self.stderr.write(f"{str(photo)!r} skipped: {error.message}")
        return readable

    def _objects(self, folder: Path | None, photos: list[Path]) -> "tuple[Labelled, Labelled, str]":
        """The objects, the photos to search, and where the objects come from."""
        from plugins.evaluation.edits import cut_object
        from plugins.evaluation.examples import Labelled

        if folder is None:
            names = [str(photo) for photo in photos]
            cut = [cut_object(photo, seed) for seed, photo in enumerate(photos[:CUT_OBJECTS])]
            origin = "cut from the photos and so easier than real ones"
            return Labelled([*cut], names[: len(cut)]), Labelled([*photos], names), origin
        found = self._readable(folder)
        objects = _by_subfolder(folder, [photo for photo in found if photo.stem == "object"])
        scenes = _by_subfolder(folder, [photo for photo in found if photo.stem != "object"])
        if not (objects.labels and scenes.labels):
            raise CommandError(f"{folder} needs subfolders with an object.* and other photos.")
        return objects, scenes, "photographed apart"


def _by_subfolder(folder: Path, photos: list[Path]) -> "Labelled":
    from plugins.evaluation.examples import Labelled

    inside = [photo for photo in photos if photo.parent != folder]
    return Labelled([*inside], [photo.relative_to(folder).parts[0] for photo in inside])
