"""Making a study's draft on Prolific, and publishing it."""

from dataclasses import dataclass, field
from math import ceil, sqrt
from typing import Any

from django.conf import settings
from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.html import linebreaks

from evaluation.crowd import places
from evaluation.crowd.prolific import api, polling, recruitment
from evaluation.crowd.prolific.money import HOURLY, hourly, money
from evaluation.crowd.recruiting import prolific_link
from evaluation.languages.words import Words, words_of
from evaluation.models import Exit, Listing, Study
from evaluation.models.studies import new_completion_code
from pipeline.errors import UserError
from pipeline.views.links import is_local, is_local_only, is_lost
from pipeline.wording import counted

CODE_TYPES = {
    Exit.FINISHED: "COMPLETED",
    Exit.DECLINED: "NO_CONSENT",
    Exit.UNSUITED: "SCREENED_OUT",
    Exit.NO_ROOM: "OTHER",
}
LONGEST_BY_ESTIMATE = 4  # so that a slow, careful rater is not timed out


@dataclass(frozen=True)
class Offer:
    """What participants are told, and paid in cents."""

    title: str
    description: str
    reward: int
    minutes: int
    devices: list[str] = field(default_factory=list)  # none means all


def currency() -> str:
    return api.get("users/me/").get("currency_code") or ""


def save_draft(study: Study, offer: Offer, author: str = "") -> Listing:
    """Create the draft or, if there is one, update it and keep its filters."""
    plan = places.plan(study)
    if not plan.places:
        raise UserError(f"“{study}” needs no more raters; raise its quota first.")
    if is_local_only() and not is_local(settings.PROLIFIC_API):
        raise UserError(
            "Participants cannot reach this site; serve it with --https, or set ICONIC_PUBLIC_URL."
        )
    if listing := Listing.objects.filter(study=study).first():
        require_draft(listing)
    else:
        listing = Listing(study=study, codes={str(why): new_completion_code() for why in Exit})
    listing.codes[Exit.FINISHED], listing.currency = study.completion_code, currency()
    require_fair(offer.reward, offer.minutes, listing.currency)
    fields = draft_fields(study, offer, plan.places, listing.codes)
    reply = api.patch(f"studies/{listing.prolific_id}/", **fields) if listing.pk else create(fields)
    listing.prolific_id = reply["id"]
    listing.pages, listing.description, listing.devices = (
        plan.pages,
        offer.description,
        offer.devices,
    )
    vars(listing).update(recruitment.facts(reply))
    try:
        with transaction.atomic():
            listing.save()
    except IntegrityError:  # a second click was quicker
        api.call("DELETE", f"studies/{reply['id']}/")
        return Listing.objects.get(study=study)
    study.log("Saved the draft on Prolific.", author)
    return listing


def require_fair(reward: int, minutes: int, currency: str) -> None:
    least, _ = HOURLY.get(currency, (0, 0))
    if hourly(reward, minutes) < least:
        raise UserError(
            f"Prolific's minimum is {money(least, currency)} an hour; offer at least "
            f"{money(ceil(least * minutes / 60), currency)} for {counted(minutes, 'minute')}."
        )


def draft_fields(study: Study, offer: Offer, count: int, codes: dict[str, str]) -> dict[str, Any]:
    words = words_of(study)
    least_allowed = ceil(2 + 2 * offer.minutes + 2 * sqrt(offer.minutes))
    return {
        "name": offer.title,
        "internal_name": study.name,
        "description": linebreaks(offer.description, autoescape=True),
        "external_study_url": prolific_link(study),
        "prolific_id_option": "url_parameters",
        "total_available_places": count,
        "reward": offer.reward,
        "estimated_completion_time": offer.minutes,
        "maximum_allowed_time": max(least_allowed, LONGEST_BY_ESTIMATE * offer.minutes),
        "device_compatibility": offer.devices,
        "completion_codes": [
            completion_code(Exit(why), code, words) for why, code in codes.items()
        ],
    }


def completion_code(why: Exit, code: str, words: Words) -> dict[str, Any]:
    """No code pays by itself, since a code can be passed around."""
    action = {"action": "MANUALLY_REVIEW"}
    if why != Exit.FINISHED:
        reason = words.say(f"reason_{why.name.lower()}")
        action = {"action": "REQUEST_RETURN", "return_reason": reason}
    return {"code": code, "code_type": CODE_TYPES[why], "actions": [action]}


def create(fields: dict[str, Any]) -> dict[str, Any]:
    """Only asking for signed links tells whether the workspace has them."""
    try:
        return api.post("studies/", **fields, is_external_study_url_secure=True)
    except api.Refused as error:
        if error.status not in (400, 403):
            raise
    return api.post("studies/", **fields)


def require_draft(listing: Listing) -> dict[str, Any]:
    """Give the draft as it is on Prolific, where it can be edited too."""
    draft = recruitment.read(listing)
    if not listing.is_draft:
        polling.wake(listing)
        raise UserError("This study has been published on Prolific already.")
    return draft


def discard_draft(listing: Listing, author: str = "") -> None:
    try:
        require_draft(listing)
        api.call("DELETE", f"studies/{listing.prolific_id}/")
    except api.Refused as error:
        if error.status != 404:  # or else it has been deleted there
            raise
    listing.study.log("Deleted the draft on Prolific.", author)
    listing.delete()


def price(listing: Listing) -> int:
    """What publishing would cost, if the draft still fits its study."""
    draft, study = require_draft(listing), listing.study
    if listing.pages != (pages := places.plan(study).pages):
        raise UserError(
            f"The draft pays for {counted(listing.pages, 'page')}, but raters would now get "
            f"{pages:,}; check its reward and save it again."
        )
    codes = {one["code"] for one in draft["completion_codes"]}
    is_ours = draft["external_study_url"] == prolific_link(study)
    if not (is_ours and codes >= {study.completion_code, *listing.codes.values()}):
        raise UserError("The draft's link or codes are no longer this study's; save it again.")
    return api.cost(listing.reward, listing.places)


def require_price(listing: Listing, cost: int, agreed: int) -> None:
    if cost != agreed:
        now = money(cost, listing.currency)
        raise UserError(f"Nothing was spent, because the cost is now {now}; confirm that instead.")


def publish(listing: Listing, cost: int, approves: bool, spare: int, author: str = "") -> None:
    """Spend the `cost` that `price` gave. Up to `spare` more places may then replace exclusions."""
    recruitment.note(listing, confirmed=timezone.now(), approves=approves, spare=spare)
    polling.wake(listing)  # first, so that it is followed even if this process dies
    recruitment.transition(listing, "PUBLISH")
    bought = f"{counted(listing.places, 'place')} for {money(cost, listing.currency)}"
    listing.study.log(f"Published on Prolific: {bought}.", author)


def add_places(listing: Listing, total: int, agreed_cost: int, author: str = "") -> None:
    """`total` is the new number in all, so asking twice buys nothing more."""
    if not listing.study.is_running:
        raise UserError(f"Nothing was bought, because “{listing.study}” is not open.")
    recruitment.read(listing)
    if is_lost(listing.link):
        raise UserError("Nothing was bought, because Prolific's link to this site no longer works.")
    if total > listing.places:
        require_price(listing, api.cost(listing.reward, total - listing.places), agreed_cost)
        recruitment.raise_places(listing, total, author)
    polling.wake(listing)
