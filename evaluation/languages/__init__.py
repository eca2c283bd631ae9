"""What raters read, in their study's language."""

from evaluation.languages.speaking import cached_for_each_wording, say, speak, spoken

__all__ = ["cached_for_each_wording", "say", "speak", "spoken"]
