"""The kinds of study. Shared code knows only what is exported here; each kind has a folder."""

from evaluation.kinds.base import Kind, NeedsConfirming
from evaluation.kinds.registry import KINDS, KindMissing, find_kind, kind_of

__all__ = ["KINDS", "Kind", "KindMissing", "NeedsConfirming", "find_kind", "kind_of"]
