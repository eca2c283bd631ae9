from argparse import ArgumentParser
from typing import Any

from pipeline.imports import report
from pipeline.imports.searching import DEFAULT_COUNT
from pipeline.imports.sources import launch_source
from pipeline.jobs.waiting import finish
from pipeline.management import base
from pipeline.management.output import write_csv


class Command(base.Command):
    help = "Add photos from a folder, archive, manifest or web search."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "source",
            metavar="SOURCE",
            help="a folder or archive with a sub-folder per category; a manifest with columns "
            "category and file or url; commons:WORDS, inaturalist:WORDS or flickr:TAGS",
        )
        parser.add_argument("--category", default="", metavar="NAME", help="put every photo in it")
        parser.add_argument(
            "--count",
            type=base.natural,
            default=DEFAULT_COUNT,
            metavar="N",
            help=f"results to take from a search (default: {DEFAULT_COUNT})",
        )
        parser.add_argument(
            "--any-licence", action="store_true", help="search beyond open licences"
        )
        parser.add_argument(
            "--report",
            type=base.output_file,
            metavar="FILE",
            help="write every entry's outcome as CSV",
        )
        base.add_encoding_argument(parser)
        base.add_workers_argument(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        job = launch_source(
            options["source"],
            options["category"],
            options["count"],
            options["any_licence"],
            encoding=options["encoding"],
        )
        finish([job], options["workers"])
        self.say("\n".join(report.summary(job)))
        if options["report"]:
            write_csv(self, report.table(job), options["report"])
        report.require_photos(job)
