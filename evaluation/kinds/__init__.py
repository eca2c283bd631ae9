"""The kinds of study. Shared code knows only what is exported here; each kind has a folder."""

from evaluation.kinds.base import C, Kind, NeedsConfirming, VoteSource
from evaluation.kinds.registry import KINDS, KindMissing, find_kind, kind_of

__all__ = [
    "KINDS",
    "C",
    "Kind",
    "KindMissing",
    "NeedsConfirming",
    "VoteSource",
    "find_kind",
    "kind_of",
]
