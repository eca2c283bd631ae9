"""The options of every command that serves."""

from argparse import ArgumentParser, ArgumentTypeError
from contextlib import AbstractContextManager
from typing import Any

from iconic_site.serving.caddy import Caddy, site_name
from iconic_site.serving.fronts import LOOPBACK, Front
from iconic_site.serving.server import serving
from iconic_site.serving.tunnel import Tunnel
from pipeline.jobs.supervisor import Supervisor
from pipeline.management.base import add_workers_argument, natural


def port_number(text: str) -> int:
    if natural(text) > 65535:
        raise ArgumentTypeError("ports end at 65535")
    return int(text)


def add_serving_arguments(parser: ArgumentParser) -> None:
    fronts = parser.add_mutually_exclusive_group()
    fronts.add_argument(
        "--share",
        action="store_true",
        help="give raters a temporary public link, through Cloudflare; needs cloudflared",
    )
    fronts.add_argument(
        "--https",
        type=site_name,
        metavar="NAME",
        help="serve at https://NAME, which may end in :PORT, with a free certificate; needs Caddy",
    )
    parser.add_argument(
        "--host", metavar="H", help=f"default: {LOOPBACK}, or with --https every address"
    )
    parser.add_argument("--port", type=port_number, default=8000, metavar="N", help="default: 8000")
    add_workers_argument(parser)


def serving_as_asked(options: dict[str, Any]) -> AbstractContextManager[Supervisor]:
    host = options["host"] or LOOPBACK
    front: Front | None = None
    if options["https"]:
        # Caddy takes the site's place on --host, so that nobody can go round it.
        front, host = Caddy(options["https"], options["host"]), LOOPBACK
    elif options["share"]:
        front = Tunnel()
    return serving(host, options["port"], options["workers"], front=front)
