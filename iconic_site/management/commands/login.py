from typing import Any

from iconic_site.accounts.links import admin_login_link
from pipeline.management import base


class Command(base.Command):
    help = "Print a new single-use admin login link."

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(admin_login_link())
