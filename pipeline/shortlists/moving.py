"""Decisions go with their photos to another category."""

from collections.abc import Iterable

from django.db.models import F, QuerySet

from pipeline.models import Decision, Photo
from pipeline.models.shortlists import LONGEST_SHORTLIST
from pipeline.wording import counted


def carry_decisions(photos: QuerySet[Photo]) -> list[str]:
    """Before the photos move: put the kept ones after the target's own, and say what goes along."""
    after = F("place") % LONGEST_SHORTLIST + LONGEST_SHORTLIST  # until the next edit numbers them
    count = Decision.objects.filter(photo__in=photos).update(place=after)
    return [f"{counted(count, 'shortlist decision')} came too; see its page."] if count else []


def inherit_decisions(pairs: Iterable[tuple[int, int]]) -> None:
    """Each pair is the id of an heir, and of a photo of the same picture. An heir's own counts."""
    decided = set(Decision.objects.values_list("pk", flat=True))
    for heir, photo in pairs:
        if photo not in decided:
            continue
        if heir in decided:
            Decision.objects.filter(photo=photo).delete()
        else:
            Decision.objects.filter(photo=photo).update(photo=heir)
            decided.add(heir)
