"""What the audit of a model's labels shows, for a dataset to carry with it."""

from typing import Any

from evaluation.models import Study

FIGURES = (
    *("seen", "audited", "accepted", "confidence"),
    *("precision", "precision_low", "precision_high", "precision_target"),
    *("recall", "recall_low", "recall_high", "recall_target"),
)


def audit_records(study: Study) -> list[dict[str, Any]]:
    """Each pool's latest audit. One that lags behind the answers proves nothing."""
    return [
        {
            "category": pool.category.name,
            "photos": pool.size,
            **{name: getattr(audit, name) for name in FIGURES},
            "up_to_date": not pool.is_stale,
            "proven": audit.met and not pool.is_stale,
            "simulated": study.simulated,
        }
        for pool in study.pools.select_related("category")
        if (audit := pool.audits.last())
    ]
