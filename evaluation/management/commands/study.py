"""`iconic study`: each module in `evaluation.management.study` is a sub-command."""

import pkgutil
from argparse import ArgumentParser
from importlib import import_module
from typing import Any

from evaluation.management import study
from pipeline.management import base


class Command(base.Command):
    help = "Create, rehearse, import or export a study."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(metavar="ACTION", required=True)
        for found in pkgutil.iter_modules(study.__path__):
            module = import_module(f"{study.__name__}.{found.name}")
            name = found.name.rstrip("_")  # `import` cannot name a module
            action = actions.add_parser(name, help=module.__doc__, description=module.__doc__)
            action.set_defaults(handler=module.handle)
            module.add_arguments(action)

    def handle(self, *args: Any, **options: Any) -> None:
        options.pop("handler")(self, **options)
