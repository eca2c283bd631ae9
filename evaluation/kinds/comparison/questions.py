"""What raters are asked about each image, or each pair."""

import re
from dataclasses import dataclass, replace

from evaluation.languages.texts import comparison, english
from evaluation.languages.words import Words
from evaluation.models import Study

MOST_QUESTIONS = 5
QUALITY_LABELS = tuple(map(english, comparison.QUALITY))
PLAIN_LABELS = tuple(map(english, comparison.PLAIN))  # for a question of any subject


@dataclass(frozen=True)
class Question:
    name: str  # short, for the `question` column and the headings of tables
    text: str
    hides_prompt: bool = False  # it is asked before the prompt is shown
    labels: tuple[str, ...] = ()  # of a scale's points, from the lowest; some may be empty

    @property
    def needs_text(self) -> bool:
        return not self.hides_prompt and self._is_about("match", "prompt")

    @property
    def needs_reference(self) -> bool:
        return self._is_about("closeness", "reference")

    def worded(self, words: Words) -> "Question":
        """As raters read it. The study keeps a ready question in English."""
        return replace(self, text=words.stored(self.text), labels=words.labels(self.labels))

    def _is_about(self, name: str, word: str) -> bool:
        return self.name == name or bool(re.search(rf"\b{word}\b", self.text, re.I))


PAIRS = (
    Question("preference", english("pair_preference")),
    Question("match", english("pair_match")),
    Question("quality", english("pair_quality"), hides_prompt=True),
    Question("closeness", english("pair_closeness")),
)
SCALES = (
    Question("preference", english("scale_preference"), labels=QUALITY_LABELS),
    Question("match", english("scale_match"), labels=tuple(map(english, comparison.MATCH))),
    Question("quality", english("scale_quality"), True, QUALITY_LABELS),
    Question(
        "closeness", english("scale_closeness"), labels=tuple(map(english, comparison.CLOSENESS))
    ),
)
# An admin's own question might favour a degraded copy, so checks and the practice ask this one.
CHECK = Question("check", english("pair_quality"), hides_prompt=True)


def questions_of(study: Study) -> list[Question]:
    stored = study.options["questions"]
    return [Question(**{**one, "labels": tuple(one.get("labels", ()))}) for one in stored]
