from typing import Any

from django.apps import AppConfig


class EvaluationConfig(AppConfig):
    name = "evaluation"

    def kinds(self) -> list[Any]:
        """What `KINDS` holds, in the order that pages show them."""
        from evaluation.kinds.boxes.kind import Boxes
        from evaluation.kinds.cleanup.pool.kind import AnyCleanup
        from evaluation.kinds.pairs.kind import Pairs
        from evaluation.kinds.ranking.kind import Ranking
        from evaluation.kinds.rating.kind import Rating
        from evaluation.kinds.scales.kind import Scales

        return [Rating(), Ranking(), Pairs(), Scales(), AnyCleanup(), Boxes()]

    def import_job_types(self) -> None:
        from evaluation.crowd.prolific import polling  # noqa: F401
        from evaluation.exports import downloads  # noqa: F401
        from evaluation.kinds.cleanup.pool import preparing  # noqa: F401
        from evaluation.kinds.comparison.making import upload_job  # noqa: F401
        from evaluation.studies import copying, creation_job, freeing, import_votes, simulate  # noqa: F401
