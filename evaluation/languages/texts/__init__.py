"""Every text that raters read, in English. The catalogues in evaluation/locale/ follow from it."""

from evaluation.languages.texts import boxes, common, comparison, grid
from evaluation.languages.texts.text import Text

# Those that a study stores, in English, as its settings and questions.
STORED = (grid.INSTRUCTIONS, boxes.INSTRUCTIONS, comparison.INSTRUCTIONS, comparison.QUESTIONS)
GROUPS = (
    common.CONSENT,
    *STORED,
    *comparison.SCALES,
    common.SAMPLE,
    common.JOINING,
    common.CATEGORIES,
    grid.EXAMPLES,
    grid.CAPTIONS,
    grid.SUGGESTIONS,
    common.PRACTICE,
    comparison.PRACTICE,
    common.PAGES,
    grid.TICKING,
    grid.LABELLING,
    boxes.DRAWING,
    comparison.JUDGING,
    comparison.VIEWER,
    common.CHECKS,
    common.LOADING,
    common.RECEIPT,
    common.NOTICES,
    common.PLATFORMS,
)
TEXTS: dict[str, Text] = {name: text for group in GROUPS for name, text in group.items()}
GROUP_OF = {name: group for group in GROUPS for name in group}
DEFAULTS = {TEXTS[name].english: name for group in (["consent"], *STORED) for name in group}


def english(name: str) -> str:
    return TEXTS[name].english
