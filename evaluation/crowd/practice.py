"""The examples in a study's instructions, and its practice page."""

from functools import partial

from django.http import QueryDict
from django.templatetags.static import static

from evaluation.crowd import quality, slots, unseen
from evaluation.kinds import BuiltInExample, Lesson, Picture, kind_of
from evaluation.languages import say, spoken
from evaluation.models import Example, Rater, Study
from pipeline.errors import UserError

ATTEMPTS = 2  # as Prolific asks of a comprehension check


class PicturesChanged(UserError):
    """An attempt's positions no longer name the pictures that it was about."""


def lesson(study: Study, home: str, *, for_practice: bool) -> Lesson:
    """The study's own photos, served under `home`, or else any drawings that suit its wording.

    A study's own photos are of its first category. A kind may supply a practice of its own.
    """
    if for_practice and (supplied := kind_of(study).practice_lesson(study, home)):
        return supplied
    own = study.examples.filter(practice=for_practice).select_related("image")
    if (built_in := drawings(study, for_practice=for_practice)) and not own:
        return Lesson(say("house"), [drawn_picture(drawing) for drawing in built_in])
    first = study.categories.first()
    return Lesson(
        spoken().category(first) if first else "", [own_picture(one, home) for one in own]
    )


def drawings(study: Study, *, for_practice: bool) -> tuple[BuiltInExample, ...]:
    """A kind's drawings teach its default instructions, and might contradict any others."""
    kind = kind_of(study)
    built_in = kind.practice if for_practice else kind.examples
    if built_in and study.instructions.strip().splitlines() == kind.instructions.splitlines():
        return built_in
    return ()


def drawn_picture(drawing: BuiltInExample) -> Picture:
    url = static(f"iconic/drawings/{drawing.name}.svg")
    return Picture(url, url, drawing.good, say(drawing.caption))


def own_picture(example: Example, home: str) -> Picture:
    stem, sha256 = f"{home}example/{example.pk}", example.image.sha256
    return Picture(f"{stem}.jpg", f"{stem}-large.jpg", example.good, example.caption, sha256)


def has_practice(study: Study) -> bool:
    """Whether the practice is switched on, and has pictures."""
    if not study.practice:
        return False
    return bool(lesson(study, "", for_practice=True).pictures)


def needs_practice(rater: Rater) -> bool:
    return rater.practice_passed is None and has_practice(rater.study)


def is_right(study: Study, lesson: Lesson, posted: QueryDict) -> bool:
    """Judge an attempt by the pictures that were seen. UserError if it is not to count as one."""
    pictures = lesson.pictures
    if posted.get("pictures", str(len(pictures))) != str(len(pictures)):  # one has been erased
        raise PicturesChanged(say("pictures_changed"))
    unserved = [
        position
        for position, picture in enumerate(pictures, 1)
        if picture.sha256 and not unseen.can_send(picture.sha256)
    ]
    kind = kind_of(study)
    read = partial(kind.read_practice, posted, len(pictures))
    answer = unseen.read_seen(posted, len(pictures), unserved, read)
    return kind.passes_practice(answer, [picture.good for picture in pictures])


def is_due(rater: Rater, attempt: str) -> bool:
    """The form names its attempt, so a double click or a second tab counts once."""
    return attempt == str(rater.practice_attempts + 1) and needs_practice(rater)


def record_attempt(rater: Rater, attempt: str, right: bool) -> None:
    with slots.locked(rater.study):
        rater.refresh_from_db(fields=["practice_attempts", "practice_passed"])
        if is_due(rater, attempt):
            rater.practice_attempts += 1
            if right or rater.practice_attempts == ATTEMPTS:
                rater.practice_passed = right
            rater.save(update_fields=["practice_attempts", "practice_passed"])
            quality.apply_rules(rater)
