from argparse import ArgumentParser
from typing import Any

from django.db.models import Q

from pipeline.categories.kept_out import let_in
from pipeline.categories.matching import find_categories
from pipeline.errors import UserError
from pipeline.management import base
from pipeline.management.output import add_csv_output, write_csv
from pipeline.models import KeptOut
from pipeline.tables.write import csv_text
from pipeline.wording import counted

COLUMNS = ("category", "source", "reason", "date")


class Command(base.Command):
    help = "Let deleted, moved or erased photos be added again. Without a name, list them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("names", nargs="*", metavar="NAME", help="a photo's source or URL")
        parser.add_argument("--category", metavar="C", help="only those kept out of it")
        add_csv_output(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        records = KeptOut.objects.order_by("pk")
        if options["category"]:
            records = records.filter(category=find_categories([options["category"]])[0])
        if not (names := options["names"]):
            rows = records.values_list("category__name", "source", "reason", "created__date")
            write_csv(self, csv_text(COLUMNS, rows.iterator()), options["output"])
            return
        for name in names:
            found = set(records.filter(Q(source=name) | Q(url=name)).values_list("sha256"))
            if not name or not found:
                raise UserError(f"No photo “{name}” is kept out; `iconic readmit` lists them.")
            if len(found) > 1:
                raise UserError(
                    f"Several photos called “{name}” are kept out; "
                    "choose one with --category, or under “Kept out” on the site."
                )
        count = let_in(records.filter(Q(source__in=names) | Q(url__in=names)))
        self.say(f"Let in {counted(count, 'photo')}; add the source again to bring it back.")
