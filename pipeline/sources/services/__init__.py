"""The services that can be searched for photos."""

from pipeline.sources.services import commons, flickr, inaturalist
from pipeline.sources.web.client import RateLimit
from pipeline.sources.web.transport import host_of

SERVICES = {each.name: each for each in (commons.SERVICE, inaturalist.SERVICE, flickr.SERVICE)}


def download_limit(url: str) -> RateLimit:
    """A service's limit also binds a table of URLs that point to its hosts."""
    host = host_of(url)
    for service in SERVICES.values():
        if any(f".{host}".endswith(f".{known}") for known in service.hosts):
            return service.downloads
    return RateLimit(host[:200])
