"""What a command line may name as a source of photos."""

from pipeline.imports.launch import launch_path
from pipeline.imports.searching import DEFAULT_COUNT, launch_search
from pipeline.models import Import
from pipeline.sources.services import SERVICES
from pipeline.sources.services.base import Search


def launch_source(
    source: str,
    category: str = "",
    count: int = DEFAULT_COUNT,
    any_licence: bool = False,
    *,
    encoding: str = "",
    again: bool = False,
) -> Import:
    """Import what a command line names: a path, or a search such as `commons:lighthouse`."""
    service, colon, words = source.partition(":")
    if colon and service.lower() in SERVICES:
        return launch_search(
            service.lower(), Search(words, count, any_licence), category, again=again
        )
    return launch_path(source, category, encoding=encoding, again=again)
