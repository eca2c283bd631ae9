from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from pipeline import exports
from pipeline.categories.matching import find_categories
from pipeline.errors import UserError
from pipeline.management import base
from pipeline.management.output import csv_path, write_csv
from pipeline.models import Category
from pipeline.shortlists.archive import TEXT, Archive
from pipeline.wording import MOST_NAMED


class Command(base.Command):
    help = (
        "Write the pools' photos, each method's latest picks, or the shortlists as CSV. "
        "With -o FILE.zip, write the picks or shortlists as original files, with their credit."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("table", choices=exports.TABLES)
        add("--category", action="append", metavar="NAME", help="repeat for more (default: all)")
        add(
            "--method",
            action="append",
            metavar="NAME",
            help="whose picks; repeat for more (default: all, but in a zip each category's best)",
        )
        add(
            "-o",
            "--output",
            metavar="FILE",
            type=csv_or_zip_path,
            help="FILE.csv or FILE.zip (default: CSV on standard output)",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        table, names, path = options["table"], options["category"], options["output"]
        if options["method"] and table != "picks":
            raise UserError(f"--method chooses among picks; leave it out for “{table}”.")
        categories = find_categories(names) if names else list(Category.objects.all())
        methods = exports.methods_with_runs(options["method"] or [])
        if path and is_zip(path):
            self.write_zip(exports.archive(table, categories, methods), path)
        elif methods:
            write_csv(self, exports.picks(categories, methods), path)
        else:
            write_csv(self, exports.TABLES[table](categories), path)

    def write_zip(self, archive: Archive, path: Path) -> None:
        with path.open("wb") as file:
            file.writelines(archive.pieces())
        notes = archive.notes()
        if len(notes) > MOST_NAMED:
            notes[MOST_NAMED:] = [f"The other notes are in {TEXT}."]
        self.say(f"Wrote {path}: " + "\n".join([*archive.summary(), *notes]))


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip"


def csv_or_zip_path(text: str) -> Path:
    return base.output_file(text) if is_zip(Path(text)) else csv_path(text)
