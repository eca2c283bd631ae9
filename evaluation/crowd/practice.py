"""The examples in a study's instructions, and its practice page."""

from dataclasses import dataclass

from django.http import QueryDict
from django.templatetags.static import static

from evaluation.crowd import quality, slots
from evaluation.kinds import kind_of
from evaluation.models import Rater, Study

ATTEMPTS = 2  # as Prolific asks of a comprehension check


@dataclass(frozen=True)
class Picture:
    url: str
    good: bool
    caption: str


@dataclass(frozen=True)
class Lesson:
    category: str
    pictures: list[Picture]


def lesson(study: Study, home: str, *, for_practice: bool) -> Lesson:
    """The study's own photos, served under `home`, or else its kind's drawings of houses.

    A study's own photos are of its first category.
    """
    kind = kind_of(study)
    drawings = kind.practice if for_practice else kind.examples
    own = study.examples.filter(practice=for_practice)
    if drawings and not own:
        urls = (static(f"iconic/drawings/{drawing.name}.svg") for drawing in drawings)
        pairs = zip(urls, drawings, strict=True)
        return Lesson("house", [Picture(url, one.good, one.caption) for url, one in pairs])
    pictures = [Picture(f"{home}example/{one.pk}.jpg", one.good, one.caption) for one in own]
    return Lesson(str(study.categories.first()), pictures)


def is_right(study: Study, lesson: Lesson, posted: QueryDict) -> bool:
    return kind_of(study).passes_practice(posted, [picture.good for picture in lesson.pictures])


def needs_practice(rater: Rater) -> bool:
    return rater.study.practice and rater.practice_passed is None


def record_attempt(rater: Rater, attempt: str, right: bool) -> None:
    """Count a practice attempt. The form names its attempt, so a double click counts once."""
    with slots.locked(rater.study):
        rater.refresh_from_db(fields=["practice_attempts", "practice_passed"])
        if needs_practice(rater) and attempt == str(rater.practice_attempts + 1):
            rater.practice_attempts += 1
            if right or rater.practice_attempts == ATTEMPTS:
                rater.practice_passed = right
            rater.save(update_fields=["practice_attempts", "practice_passed"])
            quality.apply_rules(rater)
