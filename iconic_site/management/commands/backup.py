from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils import timezone

from iconic_site.backups.write import back_up
from pipeline.errors import UserError
from pipeline.management import base
from pipeline.models import Photo


class Command(base.Command):
    help = "Write the database and every photo to one zip file. The site may go on running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "path",
            nargs="?",
            type=Path,
            default=Path(),
            metavar="PATH",
            help="a new file, or a folder to put a dated one in (default: this folder)",
        )
        parser.add_argument(
            "--without-photos", action="store_true", help="votes and results only, which is quick"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        path = options["path"].expanduser().resolve()
        if path.is_dir():
            path /= f"iconic-backup-{timezone.now():%Y%m%d-%H%M%S}.zip"
        if path.exists():
            raise UserError(f"{path} exists already; name a new file, or a folder.")
        if not path.parent.is_dir():
            raise UserError(f"There is no folder {path.parent}; make it, or name another.")
        held, lost = back_up(path, not options["without_photos"])
        self.say(f"Backed up: {held}.")
        self.stdout.write(str(path))
        if lost:
            example = Photo.objects.filter(image__sha256__in=lost[:100]).first() or lost[0]
            raise UserError(
                f"Storage has lost {len(lost):,} of the photos' files, such as {example}; "
                "the backup holds everything else."
            )
