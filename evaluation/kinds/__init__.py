"""The kinds of study. Shared code knows only what is exported here; each kind has a folder."""

from evaluation.kinds.base import (
    BuiltInExample,
    C,
    Kind,
    MaterialFiles,
    NeedsConfirming,
    Simulation,
    VoteSource,
)
from evaluation.kinds.lessons import Lesson, Picture
from evaluation.kinds.registry import KINDS, KindMissing, find_kind, kind_of

__all__ = [
    "KINDS",
    "BuiltInExample",
    "C",
    "Kind",
    "KindMissing",
    "Lesson",
    "MaterialFiles",
    "NeedsConfirming",
    "Picture",
    "Simulation",
    "VoteSource",
    "find_kind",
    "kind_of",
]
