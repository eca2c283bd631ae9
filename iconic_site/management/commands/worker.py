from argparse import ArgumentParser
from typing import Any

from pipeline import commands
from pipeline.supervisor import supervising


class Command(commands.Command):
    help = "Run workers alone until Ctrl-C: on another machine, give them the site's settings."

    def add_arguments(self, parser: ArgumentParser) -> None:
        commands.add_workers_argument(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        with supervising(options["workers"]) as supervisor:
            self.say("Waiting for work. Ctrl-C stops the workers.")
            supervisor.tend_forever()
