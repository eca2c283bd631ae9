"""The services that can be searched for photos."""

from pipeline.sources.services import commons, flickr, inaturalist
from pipeline.sources.services.base import Service

SERVICES = {each.name: each for each in (commons.SERVICE, inaturalist.SERVICE, flickr.SERVICE)}


def service_at(host: str) -> Service | None:
    """A service's rules also bind a table of links to its hosts."""
    for service in SERVICES.values():
        if any(f".{host}".endswith(f".{known}") for known in service.hosts):
            return service
    return None
