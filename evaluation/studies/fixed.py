"""What opening a draft fixes for good, so that an admin can see it first."""

import hashlib
import json
from dataclasses import dataclass

from django.db.models import Q
from django.urls import reverse

from evaluation.crowd import slots
from evaluation.crowd.practice import lesson
from evaluation.kinds import KINDS, Lesson
from evaluation.languages.offered import Language
from evaluation.languages.speaking import visiting
from evaluation.languages.words import default_name, words_of
from evaluation.models import Flag, Study
from evaluation.studies.lifecycle import open_study
from evaluation.studies.settings import CONSENT, OPEN_TO_CHANGE, SETTINGS, is_same
from evaluation.studies.wording import own_texts
from pipeline.errors import UserError
from pipeline.wording import listed

EMPTY_PRACTICE = (
    "The practice page has no pictures, so opening the study leaves it out. "
    "A draft takes practice photos under Settings."
)


def fingerprint(study: Study) -> str:
    """Changes whenever anything does that opening would fix."""
    marked = study.items.filter(Q(withdrawn=True) | Q(known__isnull=False))
    parts = [
        [getattr(study, name) for name in SETTINGS if name not in OPEN_TO_CHANGE],
        list(study.examples.values_list("image", "good", "caption", "practice")),
        list(marked.values_list("pk", "withdrawn", "known")),
    ]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def require_unchanged(study: Study, seen: str) -> None:
    """Refuse unless the stored study has the fingerprint of the page that the admin has read."""
    study.refresh_from_db()
    if seen != fingerprint(study):
        raise UserError(
            "The draft has changed since you loaded that page. Look again, then confirm."
        )


def open_as_seen(study: Study, seen: str, author: str = "") -> None:
    """Open a draft. Sent a second time, it neither resumes nor reopens the study."""
    with slots.locked(study):
        study.refresh_from_db()
        if study.is_draft:
            require_unchanged(study, seen)
            open_study(study, author)


def previewed_lesson(study: Study, *, for_practice: bool) -> Lesson:
    home = reverse("evaluation:preview", args=[study.pk])
    with visiting(words_of(study)):
        return lesson(study, home, for_practice=for_practice)


def practice_is_empty(study: Study) -> bool:
    """Whether a draft asks for a practice page that would have nothing to show."""
    if not (study.is_draft and study.practice):
        return False
    return not previewed_lesson(study, for_practice=True).pictures


@dataclass(frozen=True)
class Summary:
    """What `evaluation/staff/fixed.html` shows besides the study's own fields."""

    fingerprint: str
    categories: str
    photos: int
    withdrawn: int
    known: int
    rules: list[str]
    language: Language
    consent: str  # as raters read it
    instructions: str
    own_texts: list[str]  # which are not translated with the rest
    default_consent: bool
    default_instructions: bool
    examples: Lesson
    practice: Lesson
    own_practice: bool


def summarise(study: Study) -> Summary:
    kind = KINDS.get(study.kind)
    shown = study.items.filter(withdrawn=False, role="")
    words = words_of(study)
    return Summary(
        fingerprint=fingerprint(study),  # first, so that a change from here on is asked about
        categories=listed(list(study.categories.values_list("name", flat=True))),
        photos=shown.count(),
        withdrawn=study.items.filter(withdrawn=True).count(),
        known=shown.filter(known__isnull=False).count(),
        rules=[Flag(rule).label for rule in study.rules],
        language=words.language,
        consent=words.stored(study.consent),
        instructions=words.stored(study.instructions),
        own_texts=own_texts(study),
        default_consent=is_same(study.consent, CONSENT) and "consent" not in study.wording,
        default_instructions=kind is not None
        and is_same(study.instructions, kind.instructions)
        and default_name(study.instructions) not in study.wording,
        examples=previewed_lesson(study, for_practice=False),
        practice=previewed_lesson(study, for_practice=True),
        own_practice=study.examples.filter(practice=True).exists(),
    )
