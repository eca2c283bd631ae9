"""The practice: telling a few of the study's own images from degraded copies of them."""

import random
from collections.abc import Sequence

from django.http import QueryDict

from evaluation.kinds.comparison.answers import Figures
from evaluation.kinds.comparison.viewer.addresses import opaque
from evaluation.kinds.comparison.viewer.ballot import sides
from evaluation.kinds.lessons import Lesson, Picture
from evaluation.languages import say
from evaluation.models import Item, Study
from pipeline.errors import UserError

PAIRS = 4
PROMPTS_SEARCHED = 20
CAPTIONS = {True: "original_image", False: "degraded_image"}


def originals(study: Study) -> list[str]:
    """The hashes of a few images, of different prompts as far as there are any."""
    prompts = list(study.categories.values_list("pk", flat=True)[:PROMPTS_SEARCHED])
    items = Item.objects.filter(category__in=prompts, role="", withdrawn=False).exclude(image=None)
    found = list(items.values_list("category", "image__sha256"))
    one_of_each = dict(found).values()
    return list(dict.fromkeys([*one_of_each, *(sha256 for _, sha256 in found)]))[:PAIRS]


def lesson(study: Study, home: str) -> Lesson:
    """Pictures in pairs. Each rater has their own sides, with half the originals on each."""
    hashes = originals(study)
    good_first = [at % 2 == 0 for at in range(len(hashes))]
    random.Random(opaque(home)).shuffle(good_first)
    pictures = []
    for sha256, first in zip(hashes, good_first, strict=True):
        for good in (first, not first):
            url = f"{home}practice/{opaque(home, sha256, good)}.png"
            pictures.append(Picture(url, url, good, say(CAPTIONS[good]), sha256))
    return Lesson("", pictures, in_pairs=True)


def pairs_shown(lesson: Lesson, posted: QueryDict) -> list[list[dict[str, object]]]:
    """For the template, with the choices of a refused attempt."""
    shown: list[dict[str, object]] = []
    for at, picture in enumerate(lesson.pictures):
        pair, side = divmod(at, 2)
        chosen = posted.get(f"q{pair + 1}") == str(side + 1)
        shown.append({"url": picture.url, "position": at + 1, "chosen": chosen})
    return [shown[at : at + 2] for at in range(0, len(shown), 2)]


def read_attempt(posted: QueryDict, count: int) -> list[Figures | None]:
    answer: list[Figures | None] = []
    for pair in range(1, count // 2 + 1):
        chosen = [one for one in sides(ties=False) if posted.get(f"q{pair}") == one.value]
        if not chosen:
            raise UserError(say("choose_in_pair", number=pair))
        answer += [[share] for share in chosen[0].figures]
    return answer


def is_right(answer: list[Figures | None], good: Sequence[bool]) -> bool:
    """A pair of which one picture went unseen is not held against the rater."""
    pairs = zip(answer[::2], answer[1::2], good[::2], strict=True)
    judged = [first == [won] for first, second, won in pairs if first and second]
    if any(answer) and not judged:
        raise UserError(say("no_pair_loaded"))
    return all(judged)
