"""A dataset's card: what is in it, who decided its labels, and what to know before training."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from django.template.loader import render_to_string

from evaluation.datasets.dataset import Dataset, Files
from evaluation.datasets.samples import Sample, name_with_classes
from evaluation.results.description import circumstances
from evaluation.results.figures import rounded_down, rounded_up

MOST_LISTED = 100
DECIDERS = {
    "people": "The raters’ votes",
    "raters": "The raters’ boxes",
    "admin": "An admin’s ruling, or known answer",
    "model": "A model that learned from the raters. No person decided these",
}


def card_files(
    dataset: Dataset,
    layout: str,
    sides: dict[str, list[Sample]],
    notices: Iterable[str] = (),
    front_matter: dict[str, Any] | None = None,
    **facts: Any,
) -> Files:
    """The card of a layout that holds these `sides`, and any audit. The user gets its notices."""
    results, samples = dataset.results, [one for each in sides.values() for one in each]
    notices = [*dataset.notices(), *notices]
    results.notices.update(dict.fromkeys(notices))
    held = Counter((one.photo.category, side) for side, each in sides.items() for one in each)
    by_model = Counter(one.photo.category for one in samples if one.decided_by == "model")
    deciders, audits = Counter(one.decided_by for one in samples), dataset.audits
    context = facts | {
        "layout": layout,
        "study": results.study,
        "is_snapshot": results.is_snapshot(),
        "count": len({one.photo.image for one in samples}),
        "split": dataset.split,
        "grouped": dataset.division.grouped,
        "sides": list(sides),
        "classes": [
            (as_text(name), [held[name, side] for side in sides], by_model[name])
            for name in sorted({name for name, _ in held})
        ],
        "notices": list(map(as_text, notices)),
        "twice": [as_text(name_with_classes(s)) for s in dataset.in_two_classes[:MOST_LISTED]],
        "unlisted": max(len(dataset.in_two_classes) - MOST_LISTED, 0),
        "deciders": [(name, DECIDERS[name], n) for name, n in deciders.most_common()],
        "by_model": deciders["model"],
        "labels": len(samples),
        "audits": [
            (as_text(one["category"]), one, interval(one, "precision"), interval(one, "recall"))
            for one in audits
        ],
        "history": f"{circumstances(results)} {dataset.analysis}",
        "licences": Counter(one.photo.licence for one in samples).most_common(),
        "has_boxes": any(one.box for one in samples),
        "origins": dict(Counter(one.origin or "none" for one in samples)),
    }
    top = f"---\n{as_yaml(front_matter)}---\n\n" if front_matter else ""
    yield "README.md", (top + render_to_string("evaluation/datasets/card.md", context)).encode()
    if audits:
        yield "audit.json", json.dumps(audits, indent=2).encode()


def interval(audit: dict[str, Any], name: str) -> str:
    """Rounded outwards, so that a bound never seems to reach a target that it misses."""
    low, high = rounded_down(audit[f"{name}_low"], 3), rounded_up(audit[f"{name}_high"], 3)
    if low == high:
        return f"{audit[name]:.3f} by the raters’ word"
    return f"{audit[name]:.3f} ({low:.3f} to {high:.3f})"


def as_text(text: str) -> str:
    """Users' text, such that Markdown makes no table cell, tag or link of it."""
    return re.sub(r"[\\|<\[*]", r"\\\g<0>", " ".join(text.split()))


def as_yaml(settings: dict[str, Any]) -> str:
    import yaml

    # In ASCII, with escapes, which reads alike in every system's own encoding.
    return yaml.safe_dump(settings, sort_keys=False, default_flow_style=False)
