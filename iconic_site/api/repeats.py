"""A request that is repeated with its Idempotency-Key gets the first reply, and does nothing.

The work and the record of its reply are one transaction, so no crash can part them. The record is
written first, so a repeat that comes meanwhile, to any process, waits for it.
"""

import hashlib
from collections.abc import Callable
from datetime import timedelta
from typing import Any, TypeVar

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from iconic_site.api.errors import Refusal
from iconic_site.models import Reply

KEY, LONGEST_KEY = "Idempotency-Key", 200
KEPT = timedelta(days=1)

Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])


def repeatable(endpoint: Endpoint) -> Endpoint:
    """Marks one that is too slow to hold the database, and does nothing twice by its nature.

    Its reply is recorded afterwards.
    """
    endpoint.repeatable = True  # type: ignore[attr-defined]
    return endpoint


def takes_key(method: str | None) -> bool:
    return method in ("POST", "PATCH", "DELETE")


def once(request: HttpRequest, endpoint: object, work: Callable[[], HttpResponse]) -> HttpResponse:
    """A refusal leaves the key unused and, unless it is `repeatable`, undoes the work."""
    key, replies = _key_of(request), Reply.objects.filter(user=request.user.pk)
    asked = f"{request.method} {request.get_full_path()} ".encode() + request.body
    fingerprint, response = hashlib.sha256(asked).hexdigest(), None
    if hasattr(endpoint, "repeatable"):
        if reply := replies.filter(key=key, created__gte=timezone.now() - KEPT).first():
            return _replayed(reply, fingerprint)
        response = work()
        if not key or response.streaming or response.status_code >= 400:
            return response
    with transaction.atomic():
        if key:
            Reply.objects.filter(created__lt=timezone.now() - KEPT).delete()
            reply, is_new = replies.get_or_create(
                user=request.user, key=key, defaults={"fingerprint": fingerprint}
            )
            if not is_new:
                return _replayed(reply, fingerprint)
        response = work() if response is None else response
        if response.status_code >= 400:
            transaction.set_rollback(True)
        elif key:
            replies.filter(key=key).update(status=response.status_code, body=response.content)
    return response


def _key_of(request: HttpRequest) -> str:
    key = request.headers.get(KEY, "")
    if len(key) > LONGEST_KEY or not (key.isascii() and key.isprintable()):
        raise Refusal(400, f"The {KEY} must be up to {LONGEST_KEY} ASCII characters; use a UUID.")
    return key


def _replayed(reply: Reply, fingerprint: str) -> HttpResponse:
    if reply.fingerprint != fingerprint:
        sentence = f"That {KEY} was used for another request; give each request its own."
        raise Refusal(422, sentence, "key_reused")
    headers = {"Content-Type": "application/json", "Idempotent-Replayed": "true"}
    return HttpResponse(bytes(reply.body), status=reply.status, headers=headers)
