"""What the audit of a model's labels shows, for a dataset to carry with it."""

from typing import Any

from evaluation.results import Results

FIGURES = (
    *("seen", "audited", "accepted", "confidence"),
    *("precision", "precision_low", "precision_high", "precision_target"),
    *("recall", "recall_low", "recall_high", "recall_target"),
)


def audit_records(results: Results) -> list[dict[str, Any]]:
    """The latest of each pool that has a model. One that lags behind the answers proves nothing."""
    study = results.study
    covers_raters = not results.everyone or results.answers().count() == study.answers().count()
    return [
        {
            "category": pool.category.name,
            "photos": pool.size,
            **{name: getattr(audit, name) for name in FIGURES},
            "up_to_date": covers_raters and not pool.is_stale,
            "proven": audit.met and covers_raters and not pool.is_stale,
            "simulated": study.simulated,
        }
        for pool in study.pools.exclude(features="").select_related("category")
        if (audit := pool.audits.last())
    ]
