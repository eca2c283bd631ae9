"""A request that is repeated with its Idempotency-Key gets the first reply, and does nothing.

The work and the record of its reply are one transaction, so no crash can part them. The record is
written first, so a repeat that comes meanwhile, to any process, waits for it.
"""

import hmac
from base64 import urlsafe_b64encode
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


def reads_first(endpoint: Endpoint) -> Endpoint:
    """Marks one that reads at length, outside any transaction, and whose reply is not recorded.

    If it then writes, it does so through `together`.
    """
    endpoint.reads_first = True  # type: ignore[attr-defined]
    return endpoint


def takes_key(method: str | None) -> bool:
    return method in ("POST", "PATCH", "DELETE")


class Record:
    """A request's row. Replies can hold raters' ids and links, so only its key can read it."""

    def __init__(self, request: HttpRequest, key: str) -> None:
        from cryptography.fernet import Fernet

        def derived(purpose: bytes) -> bytes:
            return hmac.digest(key.encode(), purpose, "sha256")

        asked = f"{request.method} {request.get_full_path()} ".encode() + request.body
        self.fingerprint = derived(asked).hex()
        self.identity = {"user": request.user, "key": derived(b"key").hex()}
        self.cipher = Fernet(urlsafe_b64encode(derived(b"cipher")))

    def earlier(self) -> HttpResponse | None:
        reply = Reply.objects.filter(**self.identity, created__gte=timezone.now() - KEPT).first()
        return self._replayed(reply) if reply else None

    def claim(self) -> HttpResponse | None:
        """Write the row, or else give the reply that it has."""
        Reply.objects.filter(created__lt=timezone.now() - KEPT).delete()
        fields = {"fingerprint": self.fingerprint}
        reply, is_new = Reply.objects.get_or_create(**self.identity, defaults=fields)
        return None if is_new else self._replayed(reply)

    def fill(self, response: HttpResponse) -> None:
        body = self.cipher.encrypt(response.content)
        Reply.objects.filter(**self.identity).update(status=response.status_code, body=body)

    def _replayed(self, reply: Reply) -> HttpResponse:
        if reply.fingerprint != self.fingerprint:
            sentence = f"That {KEY} was used for another request; give each request its own."
            raise Refusal(422, sentence, "key_reused")
        headers = {"Content-Type": "application/json", "Idempotent-Replayed": "true"}
        body = self.cipher.decrypt(bytes(reply.body))
        return HttpResponse(body, status=reply.status, headers=headers)


def once(request: HttpRequest, endpoint: object, work: Callable[[], HttpResponse]) -> HttpResponse:
    """A refusal leaves the key unused and, unless it is `repeatable`, undoes the work."""
    is_repeatable = hasattr(endpoint, "repeatable")
    if not (is_repeatable or hasattr(endpoint, "reads_first")):
        return together(request, work)
    if (record := _record_of(request)) and (earlier := record.earlier()):
        return earlier
    response = work()
    if is_repeatable and record and response.status_code < 400:
        return together(request, lambda: response)
    return response


def together(request: HttpRequest, work: Callable[[], HttpResponse]) -> HttpResponse:
    """Do the work and record its reply, in one transaction, which on SQLite raters wait for."""
    record = _record_of(request)
    with transaction.atomic():
        if record and (earlier := record.claim()):
            return earlier
        response = work()
        if response.status_code >= 400:
            transaction.set_rollback(True)
        elif record:
            record.fill(response)
        return response


def _record_of(request: HttpRequest) -> Record | None:
    key = request.headers.get(KEY, "")
    if len(key) > LONGEST_KEY or not (key.isascii() and key.isprintable()):
        raise Refusal(400, f"The {KEY} must be up to {LONGEST_KEY} ASCII characters; use a UUID.")
    return Record(request, key) if key else None
