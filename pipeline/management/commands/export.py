from argparse import ArgumentParser
from typing import Any

from pipeline.exports import TABLES
from pipeline.management import base
from pipeline.management.output import add_csv_output, write_csv
from pipeline.models import Category
from pipeline.runs import find_categories


class Command(base.Command):
    help = "Write the pools' photos, or the picks of each method's latest runs, as CSV."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("table", choices=TABLES)
        parser.add_argument(
            "--category", action="append", metavar="NAME", help="repeat for more (default: all)"
        )
        add_csv_output(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        names = options["category"]
        categories = find_categories(names) if names else list(Category.objects.all())
        write_csv(self, TABLES[options["table"]](categories), options["output"])
