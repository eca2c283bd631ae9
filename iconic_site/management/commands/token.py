from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User

from iconic_site.accounts.links import BUILT_IN_ADMIN, built_in_admin
from iconic_site.accounts.tokens import local_token, make_token
from iconic_site.models import Token
from pipeline.errors import UserError
from pipeline.management import base
from pipeline.tables.write import csv_text


class Command(base.Command):
    help = "Print a new API token, for the header `Authorization: Bearer TOKEN`."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--user", help="whose token; default: the built-in admin's")
        action = parser.add_mutually_exclusive_group()
        action.add_argument("--name", default="From the command line", help="what it is for")
        action.add_argument("--list", action="store_true", help="list tokens as CSV")
        action.add_argument("--revoke", type=base.natural, metavar="ID", help="as --list gives it")
        action.add_argument(
            "--local",
            action="store_true",
            help="print the admin token that the data folder keeps, the same one each time",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        username = options["user"]
        tokens = Token.objects.filter(user=colleague(username)) if username else Token.objects.all()
        if options["list"]:
            columns = ("id", "user__username", "name", "created__date", "last_used")
            rows = tokens.order_by("pk").values_list(*columns)
            self.stdout.write("".join(csv_text(("id", "user", "name", "made", "last_used"), rows)))
        elif options["revoke"] is not None:
            if not tokens.filter(pk=options["revoke"]).delete()[0]:
                raise UserError(
                    f"No token has the id {options['revoke']}; see `iconic token --list`."
                )
            self.say("Revoked.")
        elif options["local"]:
            if username not in (None, BUILT_IN_ADMIN):
                raise UserError("The local token is the built-in admin's; leave --user out.")
            self.stdout.write(local_token())
        else:
            self.stdout.write(make_token(colleague(username or BUILT_IN_ADMIN), options["name"]))


def colleague(username: str) -> User:
    if username == BUILT_IN_ADMIN:
        return built_in_admin()
    user = User.objects.filter(is_staff=True, is_active=True, username=username).first()
    if user is None:
        raise UserError(f"Nobody here is called “{username}”; the Account page lists colleagues.")
    return user
