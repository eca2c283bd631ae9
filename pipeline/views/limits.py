"""How often one address may do a thing."""

from django.core.cache import cache
from django.http import HttpRequest
from django.utils.crypto import salted_hmac

from pipeline.views.visitors import visitor_address


def allow(request: HttpRequest, action: str, *, times: int, seconds: int) -> bool:
    """Count an action from this address, and say whether it is within its limit.

    The count lives in this process's memory under a keyed hash, so no address is stored.
    """
    key = salted_hmac(action, visitor_address(request)).hexdigest()
    cache.add(key, 0, seconds)
    try:
        return cache.incr(key) <= times
    except ValueError:  # the count lapsed between the two calls
        return True
