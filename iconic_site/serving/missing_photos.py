"""Looking out for lost originals, a moment at a time, however many there are."""

import logging
import secrets
import time
from itertools import chain

from django.conf import settings

from pipeline.models import Image
from pipeline.storage.photos import has_original, original_name

log = logging.getLogger(__name__)

FEWEST, MOST, SECONDS = 16, 1000, 0.05  # for one look


def no_photo_is_missing() -> bool:
    """As far as one look can tell. One that is found is noted, so that every later look sees it."""
    note = settings.DATA_DIR / "missing-photo"
    try:
        noted = note.read_text()
    except FileNotFoundError:
        noted = ""
    if noted and is_missing(noted):
        return False
    if not (found := find_missing()):
        note.unlink(missing_ok=True)
        return True
    log.error("A photo's file is missing from storage: %s", original_name(found))
    note.write_text(found)
    return False


def find_missing() -> str | None:
    """Try the newest, then a run of hashes from a random one on, which is a fair sample."""
    hashes = Image.objects.order_by("sha256").values_list("sha256", flat=True)
    start, deadline = secrets.token_hex(32), time.monotonic() + SECONDS
    sample = chain(
        hashes.order_by("-pk")[:1],
        hashes.filter(sha256__gte=start)[:MOST],
        hashes.filter(sha256__lt=start)[:MOST],
    )
    for count, sha256 in enumerate(sample, 1):
        if is_missing(sha256):
            return sha256
        if count >= FEWEST and time.monotonic() > deadline:
            break
    return None


def is_missing(sha256: str) -> bool:
    # The row is asked about last, since a deletion takes it first.
    return not has_original(sha256) and Image.objects.filter(sha256=sha256).exists()
