"""The kinds of study. Adding one takes a module and a line in this list."""

from evaluation.kinds.base import Kind
from evaluation.kinds.boxes.kind import Boxes
from evaluation.kinds.cleanup.kind import Cleanup
from evaluation.kinds.ranking.kind import Ranking
from evaluation.kinds.rating.kind import Rating
from evaluation.models import Study

KINDS: dict[str, Kind] = {
    kind.name: kind
    for kind in [
        Rating(),
        Ranking(),
        Cleanup(),
        Boxes(),
    ]
}


def kind_of(study: Study) -> Kind:
    return KINDS[study.kind]
