from argparse import ArgumentParser
from typing import Any

from pipeline.jobs.supervisor import supervising
from pipeline.management import base


class Command(base.Command):
    help = "Run workers alone until Ctrl-C: on another machine, give them the site's settings."

    def add_arguments(self, parser: ArgumentParser) -> None:
        base.add_workers_argument(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        with supervising(options["workers"]) as supervisor:
            supervisor.wait_until_ready()
            self.say("Waiting for work. Ctrl-C stops the workers.")
            supervisor.tend_forever()
