from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from iconic_site.backups.restore import restore
from pipeline.management import base


class Command(base.Command):
    help = "Bring back a site from a backup, on SQLite or PostgreSQL, in a folder or a bucket."
    migrates = False  # the database in place may be damaged, or from another release

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, metavar="FILE", help="a backup or a safety copy")
        parser.add_argument(
            "--replace",
            action="store_true",
            help="overwrite the site that is here, keeping a safety copy of its database",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        restored = restore(options["path"].expanduser(), options["replace"])
        self.say(f"Restored: {restored.held}.")
        if restored.old_database:
            self.say(f"The database that was here is kept as {restored.old_database}")
        if restored.lacking:
            self.say(
                f"The backup lacks {restored.lacking:,} of the photos' files. To get them, restore "
                "a full backup with --replace, then this one again."
            )
