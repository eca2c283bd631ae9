from typing import Any

from iconic_site.accounts.links import admin_login_link
from pipeline import commands


class Command(commands.Command):
    help = "Print a new single-use admin login link."

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(admin_login_link())
