from argparse import ArgumentParser
from typing import Any

from iconic_site.accounts.links import admin_login_link
from iconic_site.serving.server import add_serving_arguments, serving_as_asked
from pipeline.management import base


class Command(base.Command):
    help = "Serve the site, with its queue and workers, until Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_serving_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        with serving_as_asked(options) as supervisor:
            self.announce(f"Admin login (works once): {admin_login_link()}")
            self.say("Ctrl-C stops everything.")
            supervisor.tend_forever()
