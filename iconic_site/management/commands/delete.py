import sys
from argparse import ArgumentParser
from typing import Any

from iconic_site.deletion.boxes import count_lost_boxes
from iconic_site.deletion.hiding import is_out_of_view
from iconic_site.deletion.launch import (
    ERASING,
    Doomed,
    consequence,
    launch_deletion,
    studies_showing,
    title,
)
from iconic_site.management.photos import NAMED_HELP, find_photo, find_picture
from pipeline.categories.matching import find_categories
from pipeline.errors import UserError
from pipeline.jobs import queue
from pipeline.jobs.waiting import finish
from pipeline.management import base
from pipeline.models import Category, Photo, Run
from pipeline.wording import counted


class Command(base.Command):
    help = "Delete a category, a run or a photo, and free the files that nothing else uses."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("target", choices=["category", "run", "photo"])
        parser.add_argument(
            "name",
            metavar="NAME",
            help=f"a category's name, a run's number, or {NAMED_HELP}",
        )
        parser.add_argument(
            "--category", metavar="C", help="the photo's, if its name is in several"
        )
        parser.add_argument(
            "--everywhere",
            action="store_true",
            help="erase the photo from every category and study, keeping the votes on it",
        )
        parser.add_argument("--yes", action="store_true", help="do not ask first")
        base.add_workers_argument(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        everywhere = options["everywhere"]
        if options["target"] != "photo" and (everywhere or options["category"]):
            raise UserError("--everywhere and --category are only for deleting a photo.")
        doomed = find(options["target"], options["name"], options["category"], everywhere)
        if not options["yes"]:
            self.ask(doomed, everywhere)
        studies = list(studies_showing(doomed.image.sha256)) if isinstance(doomed, Photo) else []
        boxes = count_lost_boxes(doomed) if isinstance(doomed, Category | Photo) else 0
        deletion = launch_deletion(doomed, everywhere)
        try:
            finish([deletion], options["workers"])
        except KeyboardInterrupt:
            if is_out_of_view(deletion):
                queue.retry(deletion)
                self.say("The category is gone. Its files are freed when the site next runs.")
            raise
        with_boxes = f", with {counted(boxes, 'box', 'es')}" if boxes and not everywhere else ""
        self.say(f"{deletion.outcome}{with_boxes}.")
        if studies and not everywhere:
            self.say(f"These studies keep their copy: {', '.join(map(str, studies))}.")

    def ask(self, doomed: Doomed, everywhere: bool) -> None:
        what = ERASING if everywhere else consequence(doomed)
        if not sys.stdin.isatty():
            raise UserError(
                f"Deleting {title(doomed)} cannot be undone; add --yes to go ahead. {what}"
            )
        self.say(f"Delete {title(doomed)}? {what} [y/N]")
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise UserError("Nothing was deleted.")


def find(target: str, name: str, category: str | None, everywhere: bool) -> Doomed:
    if target == "category":
        return find_categories([name])[0]
    if target == "photo":
        return find_picture(name, category) if everywhere else find_photo(name, category)
    if run := name.isdecimal() and Run.objects.filter(pk=int(name)).first():
        return run
    raise UserError(f"There is no run “{name}”; give the number that its page's address ends with.")
