from argparse import ArgumentParser
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from pipeline import exports
from pipeline.management import base
from pipeline.management.output import csv_path, write_csv
from pipeline.search.embeddings import NETWORKS, Embeddings
from pipeline.shortlists.archive import TEXT, Archive
from pipeline.wording import MOST_NAMED


class Command(base.Command):
    help = (
        "Write the pools' photos or their embeddings, each method's latest picks or whole ranking, "
        "or the shortlists as CSV. "
        "With -o FILE.zip, write the picks or shortlists as original files, with their credit."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("table", choices=exports.NAMES)
        add("--category", action="append", metavar="NAME", help="repeat for more (default: all)")
        add(
            "--method",
            action="append",
            metavar="NAME",
            help="whose picks or ranking; repeat for more "
            "(default: all, but in a zip each category's best)",
        )
        add("--run", type=partial(base.natural, least=1), metavar="N", help="this run's instead")
        add("--network", choices=NETWORKS, help=f"whose embeddings (default: {NETWORKS[0]})")
        base.add_workers_argument(parser)
        add(
            "-o",
            "--output",
            metavar="FILE",
            type=export_path,
            help="FILE.csv, FILE.zip or, for embeddings, FILE.npz (default: print CSV)",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        names, methods, path = options["category"] or [], options["method"] or [], options["output"]
        export = exports.named_export(
            options["table"], names, methods, options["run"], options["network"]
        )
        suffix = path.suffix.lower() if path else ""
        if suffix == ".zip":
            self.write_zip(export.archive(), path)
            return
        if export.name == "embeddings":
            self.look(Embeddings(export.categories, export.network), options["workers"])
        if suffix == ".npz":
            vectors = export.embeddings()
            with path.open("wb") as file:
                file.writelines(vectors.npz())
            notices: Sequence[str] = vectors.notices
        else:
            write_csv(self, (table := export.table()).csv(), path)
            notices = table.notices
        for notice in notices:
            self.say(notice)

    def look(self, vectors: Embeddings, workers: int | None) -> None:
        if vectors.unseen:
            from pipeline.jobs.waiting import finish

            self.say(vectors.cost)
            finish(vectors.launch_looking(), workers)

    def write_zip(self, archive: Archive, path: Path) -> None:
        with path.open("wb") as file:
            file.writelines(archive.pieces())
        notes = archive.notes()
        if len(notes) > MOST_NAMED:
            notes[MOST_NAMED:] = [f"The other notes are in {TEXT}."]
        self.say(f"Wrote {path}: " + "\n".join([*archive.summary(), *notes]))


def export_path(text: str) -> Path:
    return base.output_file(text) if text.lower().endswith((".zip", ".npz")) else csv_path(text)
