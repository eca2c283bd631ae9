"""Drive an Iconic site from a notebook or a script."""

from iconic_client.errors import IconicError, Unreachable
from iconic_client.site import Iconic

__all__ = ["Iconic", "IconicError", "Unreachable"]
