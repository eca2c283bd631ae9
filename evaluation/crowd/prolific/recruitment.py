"""Having Prolific send as many people as the study needs, and none while it needs nobody."""

from typing import Any

from evaluation.crowd import places, slots
from evaluation.crowd.prolific import api
from evaluation.models import Listing, Study
from pipeline.views.links import is_lost
from pipeline.wording import counted

Status = Listing.Status


def facts(reply: dict[str, Any]) -> dict[str, Any]:
    """A listing's fields, from Prolific's description of its study."""
    return {
        "status": reply["status"],
        "title": reply["name"],
        "link": reply["external_study_url"],
        "reward": round(reply["reward"]),
        "minutes": round(reply["estimated_completion_time"]),
        "places": reply["total_available_places"],
        "signed": bool(reply.get("is_external_study_url_secure")),
    }


def note(listing: Listing, **fields: Any) -> None:
    vars(listing).update(fields)
    Listing.objects.filter(pk=listing.pk).update(**fields)


def read(listing: Listing) -> dict[str, Any]:
    reply = api.get(f"studies/{listing.prolific_id}/")
    note(listing, **facts(reply))
    return reply


def transition(listing: Listing, action: str) -> None:
    reply = api.post(f"studies/{listing.prolific_id}/transition/", action=action)
    note(listing, status=reply["status"])


def raise_places(listing: Listing, total: int, author: str = "") -> None:
    more = counted(total - listing.places, "place")
    reply = api.patch(f"studies/{listing.prolific_id}/", total_available_places=total)
    note(listing, **facts(reply))
    listing.study.log(f"Bought {more} on Prolific, making {total:,}.", author)


def raters_to_find(listing: Listing) -> int:
    return max(0, places.places_wanted(listing.study) - listing.arriving)


def shortfall(listing: Listing) -> int:
    """How many more places it would take to fill the study."""
    can_recruit = not listing.is_draft and listing.study.is_running and not is_lost(listing.link)
    if not can_recruit or not (wanted := raters_to_find(listing)):
        return 0
    unfilled = max(0, listing.places - listing.places_taken)
    return max(wanted - unfilled, 1 if listing.was_stopped else 0)


def top_up(listing: Listing) -> None:
    """Replace excluded raters within the admin's allowance. Places being given back come first."""
    study = listing.study
    with slots.locked(study):  # so that the counts and the slots are of one moment
        study.refresh_from_db()
        listing.refresh_from_db()
        is_halted = listing.was_stopped or (listing.status == Status.PAUSED and not listing.held)
        if is_halted or study.status != Study.Status.OPEN:
            return
        allowed = min(listing.spare, study.raters.filter(excluded=True).count())
        count = min(allowed - listing.spare_used, shortfall(listing) - listing.returning)
        if count <= 0:
            return
        note(listing, spare_used=listing.spare_used + count)  # first, so that no kill overspends
    try:
        raise_places(listing, listing.places + count)
    except api.Refused:
        note(listing, spare_used=listing.spare_used - count)
        raise


def steer(listing: Listing) -> None:
    """Pause, stop or restart the listing. A pause that was made on Prolific is left alone."""
    study = listing.study
    study.refresh_from_db(fields=["status", "paused", "closed", "quota"])
    is_recruiting = listing.status == Status.ACTIVE
    has_surplus = listing.places > listing.places_taken and not raters_to_find(listing)
    if study.status == Study.Status.CLOSED:
        if is_recruiting or listing.status == Status.PAUSED:
            transition(listing, "STOP")
    elif study.status != Study.Status.OPEN or has_surplus or is_lost(listing.link):
        if is_recruiting:
            note(listing, held=True)
            transition(listing, "PAUSE")
    elif listing.held:
        if listing.status == Status.PAUSED:
            transition(listing, "START")
        note(listing, held=False)
