"""The rectangles of a study, loaded once."""

from functools import cached_property

from evaluation.kinds.boxes import consensus
from evaluation.models import BoxConsensus
from evaluation.results import Results


class BoxResults(Results):
    @cached_property
    def drawings(self) -> dict[int, list[consensus.Drawn]]:
        """By item id."""
        return consensus.drawings(self.study, self.answers())

    def load_answers(self) -> object:
        return self.drawings

    @cached_property
    def agreed(self) -> dict[int, BoxConsensus]:
        """By item id. What is stored leaves excluded raters out, so with them it is worked out."""
        stored = consensus.of_study(self.study)
        if not self.everyone:
            return {one.item_id: one for one in stored}
        found = consensus.work_out(self.study, self.drawings, stored, everyone=True)
        return {one.item_id: one for one in found}
