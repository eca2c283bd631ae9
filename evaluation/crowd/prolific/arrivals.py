"""Telling a listing's participants from Prolific's preview, and from ids that were made up."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urljoin

from django.conf import settings
from django.core.cache import cache

from evaluation.crowd import offers
from evaluation.crowd.prolific import api, polling, recruitment, submissions
from evaluation.crowd.recruiting import BadLink
from evaluation.languages import say
from evaluation.models import Listing, Study

ID = re.compile(r"[0-9a-f]{24}")
PREVIEW_SESSION = re.compile(r"[0-9a-z]{12}")
ISSUER = "https://www.prolific.com"
KEYS_SECONDS = 3600
CLOCK_SECONDS = 30  # by which the two machines may differ


class Preview(Exception):
    """Prolific has no such submission, as when a researcher presses its Preview."""


def looks_like_preview(query: Mapping[str, Any]) -> bool:
    """All that can be told without the API: a real participant's id, with a mock submission's."""
    participant, submission = query.get("PROLIFIC_PID", ""), query.get("SESSION_ID", "")
    return bool(ID.fullmatch(participant) and PREVIEW_SESSION.fullmatch(submission))


def verify(listing: Listing, query: Mapping[str, Any]) -> None:
    """While Prolific cannot be asked, nobody is kept out: only its own submissions are paid."""
    participant, submission = query["PROLIFIC_PID"], query.get("SESSION_ID", "")
    if not ID.fullmatch(submission):
        raise Preview
    try:
        found = api.get(f"submissions/{submission}/")
        if found["participant"] != participant:
            raise Preview
        if found["study_id"] != listing.prolific_id:
            return  # another study of this workspace has the link too, and is run by hand
        if listing.is_draft:  # it was published on Prolific's own site
            recruitment.read(listing)
    except api.ProlificError as error:
        if isinstance(error, api.Refused) and error.status in (400, 404):
            raise Preview from None
    if listing.signed:
        check_signature(listing, query)
    if not polling.is_followed(listing):
        polling.wake(listing)


def check_signature(listing: Listing, query: Mapping[str, Any]) -> None:
    import jwt

    token = query.get("prolific_token", "")
    try:
        key = signing_key(jwt.get_unverified_header(token).get("kid"))
        options: Any = {"require": ["exp", "aud", "sub"], "verify_aud": False}
        claims = jwt.decode(
            token, jwt.PyJWK(key), ["RS256"], options, issuer=ISSUER, leeway=CLOCK_SECONDS
        )
    except api.ProlificError:
        return
    except jwt.PyJWTError:
        claims = None
    if not (claims and vouches_for(claims, listing, query)):
        raise BadLink(say("link_expired"))


def vouches_for(claims: dict[str, Any], listing: Listing, query: Mapping[str, Any]) -> bool:
    audiences = claims["aud"] if isinstance(claims["aud"], list) else [claims["aud"]]
    return (
        listing.link.partition("?")[0] in (one.partition("?")[0] for one in audiences)
        and claims["sub"] == query["SESSION_ID"]
        and claims.get("prolific", {}).get("PROLIFIC_PID") == query["PROLIFIC_PID"]
    )


def signing_key(name: str | None) -> dict[str, Any]:
    keys = cache.get("prolific-keys", {})
    if name not in keys:  # they are rotated
        reply = api.fetch("GET", urljoin(settings.PROLIFIC_API, "/.well-known/study/jwks.json"))
        keys = {key["kid"]: key for key in reply["keys"]}
        cache.set("prolific-keys", keys, KEYS_SECONDS)
    return keys.get(name, {})


def has_room(study: Study) -> bool:
    """Prolific replaces somebody the moment that they leave, which is sooner than the next poll."""
    if offers.has_work(study):
        return True
    if listing := Listing.published(study):
        with polling.noting_problems(listing):
            submissions.refresh(listing)
        return offers.has_work(study)
    return False
