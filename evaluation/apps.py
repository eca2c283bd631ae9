from django.apps import AppConfig


class EvaluationConfig(AppConfig):
    name = "evaluation"

    def ready(self) -> None:
        """List the kinds of study, and import the modules that register a type of job."""
        from evaluation.exports import downloads  # noqa: F401
        from evaluation.kinds import KINDS
        from evaluation.kinds.boxes.kind import Boxes
        from evaluation.kinds.cleanup.kind import Cleanup
        from evaluation.kinds.ranking.kind import Ranking
        from evaluation.kinds.rating.kind import Rating
        from evaluation.studies import import_votes, simulate  # noqa: F401

        for kind in (Rating(), Ranking(), Cleanup(), Boxes()):
            KINDS[kind.name] = kind
