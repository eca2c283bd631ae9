"""Searching must be quick to start, so what only jobs need is imported where it is used."""

import shlex
from argparse import ArgumentParser
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from pipeline.categories.matching import find_categories
from pipeline.errors import UserError
from pipeline.management import base
from pipeline.management.output import add_csv_output, write_csv
from pipeline.methods import weights
from pipeline.models import Category, Saving
from pipeline.search.cost import cost_of_looking
from pipeline.search.pools import require_photos
from pipeline.search.scan import Match, Scan
from pipeline.search.wanted import Wanted, one_for_each
from pipeline.search.words import LIKELY, NoWeights, clean_words, doubt_about, find_words
from pipeline.tables.write import csv_text
from pipeline.vision.networks.sources import SIGLIP
from pipeline.wording import counted

DEFAULT_COUNT = 20
COLUMNS = ("category", "source", "score")


class Command(base.Command):
    help = "Search photos by words, in any language, and print the best matches as CSV."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("words", nargs="+", metavar="WORDS", help="what a photo should show")
        parser.add_argument("--category", metavar="NAME", help="search its pool (default: all)")
        parser.add_argument(
            "--count",
            type=partial(base.natural, least=1),
            metavar="N",
            help=f"the most matches to print (default: {DEFAULT_COUNT}) or save (default: all)",
        )
        saving = parser.add_mutually_exclusive_group()
        saving.add_argument(
            "--save",
            nargs="?",
            const="",
            metavar="NAME",
            help=f"make a new category of the matches that score {LIKELY} or more "
            "(default name: the words)",
        )
        saving.add_argument(
            "--save-each",
            action="store_true",
            help="make a category for each argument, or each of its lines, and print no CSV",
        )
        add_csv_output(parser)
        base.add_workers_argument(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        name, count = options["category"], options["count"]
        self.category: Category | None = None if name is None else find_categories([name])[0]
        self.workers = options["workers"]
        require_photos(self.category)
        if options["save_each"]:
            if options["output"]:
                raise UserError("--save-each writes no table; leave out -o.")
            self.report(self.save(one_for_each("\n".join(options["words"]).splitlines(), count)))
            return
        words = clean_words(" ".join(options["words"]))
        if options["save"] is not None:
            self.save_one(Wanted(options["save"] or words, words, count), options["output"])
            return
        found = self.search(words)
        self.write(found.best(count or DEFAULT_COUNT), options["output"])
        if doubt := doubt_about(words, found):
            self.say(doubt)

    def write(self, matches: list[Match], output: Path | None) -> None:
        rows = [(photo.category.name, photo.source, f"{score:.4f}") for photo, score in matches]
        write_csv(self, csv_text(COLUMNS, rows), output)
        self.stdout.flush()  # so that what is said next comes after it

    def search(self, words: str) -> Scan:
        with suppress(NoWeights):
            if not (found := find_words(words, self.category)).left_out:
                return found
        from pipeline.jobs.waiting import finish
        from pipeline.search.looking import launch_looking

        self.say_cost()
        finish([launch_looking(self.category)], self.workers)
        weights.fetch(SIGLIP)  # the worker that did so may be on another machine
        return find_words(words, self.category)

    def save_one(self, wanted: Wanted, output: Path | None) -> None:
        from pipeline.search.saving import made_categories

        job = self.save([wanted])
        for category in made_categories(job):
            saved = list(category.pool().values_list("image", flat=True))
            found = self.search(wanted.words)
            self.write(found.where(np.isin(found.images, saved)).best(len(saved)), output)
        self.report(job)

    def save(self, wanted: list[Wanted]) -> Saving:
        from pipeline.jobs.waiting import finish
        from pipeline.search.saving import launch_saving

        job = launch_saving(self.category, wanted, looks_first=True)
        self.say_cost()
        finish([job], self.workers)
        return job

    def report(self, job: Saving) -> None:
        from pipeline.search.saving import made_categories, outcomes

        said = "\n".join(f"{each.sentence} {each.doubt}".strip() for each in outcomes(job))
        if not (names := [category.name for category in made_categories(job)]):
            raise UserError(said)
        self.say(said)
        if any(name.startswith("-") for name in names):
            names.insert(0, "--")
        self.say(f"For the best photos: iconic run --method named {shlex.join(names)}")

    def say_cost(self) -> None:
        cost = cost_of_looking(self.category)
        if cost.photos:
            photos = counted(cost.photos, "photo")
            self.say(f"Looking at {photos}, which takes {cost.time}. Ctrl-C keeps what is done.")
        if cost.download:
            self.say(cost.download)
