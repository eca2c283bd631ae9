import sys
from argparse import ArgumentParser
from typing import Any

from django.db.models import Q

from iconic_site.deletion.launch import Doomed, consequence, launch_deletion, studies_showing, title
from iconic_site.models import Deletion
from pipeline.errors import UserError
from pipeline.jobs.waiting import finish
from pipeline.management import base
from pipeline.models import Photo, Run
from pipeline.runs import find_categories


class Command(base.Command):
    help = "Delete a category, a run or a photo, and free the files that nothing else uses."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("target", choices=Deletion.Target.values)
        parser.add_argument(
            "name",
            metavar="NAME",
            help="a category's name, a run's number, or a photo's source, page or URL",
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

    def handle(self, *args: Any, **options: Any) -> None:
        everywhere = options["everywhere"]
        if options["target"] != "photo" and (everywhere or options["category"]):
            raise UserError("--everywhere and --category are only for deleting a photo.")
        doomed = find(options["target"], options["name"], options["category"], everywhere)
        if not options["yes"]:
            self.ask(doomed)
        studies = list(studies_showing(doomed)) if isinstance(doomed, Photo) else []
        deletion = launch_deletion(doomed, everywhere)
        finish([deletion])
        self.say(f"Deleted {deletion.title}.")
        if studies and not everywhere:
            self.say(f"These studies keep their copy: {', '.join(map(str, studies))}.")

    def ask(self, doomed: Doomed) -> None:
        if not sys.stdin.isatty():
            raise UserError(f"Deleting {title(doomed)} cannot be undone; add --yes to go ahead.")
        self.say(f"Delete {title(doomed)}? {consequence(doomed)} [y/N]")
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise UserError("Nothing was deleted.")


def find(target: str, name: str, category: str | None, everywhere: bool) -> Doomed:
    if target == "category":
        return find_categories([name])[0]
    if target == "photo":
        return find_photo(name, category, everywhere)
    if run := name.isdecimal() and Run.objects.filter(pk=int(name)).first():
        return run
    raise UserError(f"There is no run “{name}”; give the number that its page's address ends with.")


def find_photo(name: str, category: str | None, everywhere: bool) -> Photo:
    photos = (
        Photo.objects.filter(category=find_categories([category])[0]) if category else Photo.objects
    )
    found = list(photos.filter(Q(source=name) | Q(page=name) | Q(url=name))[:20]) if name else []
    if not found:
        raise UserError(f"There is no photo “{name}”; `iconic export photos` lists their sources.")
    if len({photo.image_id if everywhere else photo.pk for photo in found}) > 1:
        places = ", ".join(sorted({photo.category.name for photo in found}))
        raise UserError(
            f"Several photos are called “{name}” (in {places}); "
            "choose one with --category, or delete it on its page."
        )
    return found[0]
