"""Choosing what a study compares: each arm is a label and a finished run for each category."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256

from django.db.models import QuerySet

from evaluation.studies.shortlist_arm import is_shortlist, photos_in, shortlist_arm, shortlist_runs
from pipeline.errors import UserError
from pipeline.methods import METHODS
from pipeline.models import Category, Photo, Run
from pipeline.models.photos import own_or_sample
from pipeline.names import plain_name, unused_name
from pipeline.wording import listed, quoted

Runs = dict[int, Run]  # by category id
LONGEST_LABEL = 190  # leaves room for a number after it
MOST_ARMS = 10  # as many as a chart has colours


@dataclass(frozen=True)
class Arms:
    categories: Sequence[Category]
    runs: Mapping[str, Sequence[Run]]  # by label: its run in each of the categories

    def __post_init__(self) -> None:
        if not self.categories or not self.runs:
            raise UserError("There is no finished run to show; run a method first.")
        if len(self.runs) > MOST_ARMS:
            raise UserError(f"A study can compare up to {MOST_ARMS} methods.")


@dataclass(frozen=True)
class ArmPhotos:
    """Arms, and the photos that a run puts into the study, best first."""

    arms: Arms
    photos_of: Callable[[Run], Sequence[Photo]]

    def by_category(self) -> Iterator[tuple[Category, list[Sequence[Photo]]]]:
        """Each category, with a list of photos for each arm."""
        for category, *runs in zip(self.arms.categories, *self.arms.runs.values(), strict=True):
            yield category, [self.photos_of(run) for run in runs]


def picks_of(run: Run) -> list[Photo]:
    return photos_in(run) if is_shortlist(run) else [pick.named_photo for pick in run.picks()]


def top_of(run: Run, depth: int) -> list[Photo]:
    if is_shortlist(run):
        return photos_in(run)[:depth]
    layouts = run.layouts.select_related("photo").order_by("rank")
    return [layout.named_photo for layout in layouts[:depth]]


def available_arms(accepts: Callable[[Run], bool] = lambda run: True) -> dict[str, Runs]:
    """Each method's latest runs under its name, then each of its settings if it had several.

    A method has no arm where its latest run has no picks. Runs that looked for other words than
    their category's go under those words.
    """
    by_method: dict[str, list[Run]] = {name: [] for name in METHODS}
    finished = Run.objects.done().in_brief()
    for run in filter(accepts, finished.order_by("pk")):
        by_method.setdefault(arm_label(run), []).append(run)
    superseded = set(Run.objects.superseded().values_list("pk", flat=True))
    arms: dict[str, Runs] = {}
    labels = set(by_method)
    for method, its_runs in by_method.items():
        if latest := {run.category_id: run for run in its_runs if run.pk not in superseded}:
            arms[method] = latest
        for settings, runs in settings_apart(its_runs).items():
            arms[unused_name(label_of(method, settings), labels)] = runs
    empty = set(empty_runs().values_list("pk", flat=True))
    for label, runs in arms.items():
        arms[label] = {category: run for category, run in runs.items() if run.pk not in empty}
    return {label: runs for label, runs in arms.items() if runs}


def empty_runs() -> QuerySet[Run]:
    return Run.objects.done().exclude(pk__in=Run.objects.with_picks().values("pk"))


def arm_label(run: Run) -> str:
    if run.has_other_words and not run.merged_from:
        return label_of(run.method, f"for {plain_name(run.words)}")
    return run.label


def settings_apart(runs: list[Run]) -> dict[str, Runs]:
    """Group one method's runs under words that name only what differs, as "seed=1"."""
    settings = [{**run.parameters, "seed": run.seed, "version": run.version} for run in runs]
    names = dict.fromkeys(name for setting in settings for name in setting)
    varied = [name for name in names if len({str(one.get(name)) for one in settings}) > 1]
    if not varied:
        return {}
    groups: dict[str, Runs] = defaultdict(dict)
    for run, setting in zip(runs, settings, strict=True):
        groups[", ".join(f"{name}={setting.get(name)}" for name in varied)][run.category_id] = run
    return groups


def label_of(method: str, settings: str) -> str:
    """Settings that are too long end in a digest of the whole, which tells them apart."""
    if len(label := f"{method} ({settings})") <= LONGEST_LABEL:
        return label
    ending = f"… {sha256(settings.encode()).hexdigest()[:6]})"
    return label[: LONGEST_LABEL - len(ending)] + ending


def categories_of(available: Mapping[str, Runs]) -> QuerySet[Category]:
    return Category.objects.filter(pk__in={pk for runs in available.values() for pk in runs})


def suggest_arms(
    available: Mapping[str, Runs], categories: Sequence[Category] = (), labels: Sequence[str] = ()
) -> tuple[Sequence[Category], Sequence[str]]:
    """Fill in what is not given: the methods that ran widely, and the categories that have them."""
    available = {  # the shortlist joins only when it is asked for
        label: runs
        for label, runs in available.items()
        if label in labels or not any(map(is_shortlist, runs.values()))
    }
    pool = categories or own_or_sample(categories_of(available))
    reach = {
        label: sum(category.pk in runs for category in pool)
        for label, runs in available.items()
        if label == next(iter(runs.values())).method
    }
    widest = max(reach.values(), default=0)
    enough = widest if categories else widest / 2
    wide = [label for label in reach if reach[label] >= enough]
    labels = labels or overlapping(available, wide, pool)
    arms = [available[label] for label in labels if label in available]
    complete = [one for one in pool if all(one.pk in runs for runs in arms)]
    return categories or complete or pool, labels


def overlapping(
    available: Mapping[str, Runs], labels: Sequence[str], categories: Sequence[Category]
) -> list[str]:
    """The labels, but for any that shares no category with all those before it."""
    shared, kept = {category.pk for category in categories}, []
    for label in labels:
        if left := shared.intersection(available[label]):
            shared = left
            kept.append(label)
    return kept or list(labels)


def left_out(labels: Sequence[str], categories: Sequence[Category]) -> list[str]:
    """Why a study of these arms does without these categories, in a sentence for each cause."""
    available = available_arms()
    available |= shortlist_arm(available)
    latest = Run.objects.filter(method__in=labels).current().in_brief()
    last = {(run.method, run.category_id): run for run in latest}

    def cause(label: str, category: Category) -> str:
        if any(map(is_shortlist, available[label].values())):
            return "the shortlist is empty there"
        if not (run := last.get((label, category.pk))):
            return f"“{label}” has no finished run there"
        fault = "looked for other words" if run.has_other_words else "has no picks"
        return f"“{label}” {fault} there"

    names = defaultdict(list)
    for category in categories:
        lacking = [one for one in labels if one in available and category.pk not in available[one]]
        if lacking:
            names[cause(lacking[0], category)].append(f"“{category}”")
    return [f"Left out {listed(some)}: {why}." for why, some in names.items()]


def choose_arms(
    available: Mapping[str, Runs], categories: Sequence[Category], labels: Sequence[str]
) -> Arms:
    def run_of(label: str, category: Category) -> Run:
        if run := available.get(label, {}).get(category.pk):
            return run
        if (other := next(iter(available.get(label, {}).values()), None)) and other.is_uploaded:
            raise UserError(
                f"The upload of “{other.method}” ({other.version}) has no picks for “{category}”. "
                "Upload all its categories in one file, or leave one of them out."
            )
        last = category.runs.filter(method=label).current().first()
        if last and last.has_other_words:
            raise UserError(
                f"“{label}” looked for {quoted(last.words)} in “{category}”. "
                "Run it again, or leave one of them out."
            )
        if empty_runs().filter(category=category, method=label).exists():
            raise UserError(
                f"“{label}” picked nothing in “{category}”, and its run says why. "
                "Leave one of them out."
            )
        raise UserError(
            f"“{label}” has no finished run on “{category}”. Run it, or leave one of them out."
        )

    def runs_of(label: str) -> list[Run]:
        if any(map(is_shortlist, available.get(label, {}).values())):
            return shortlist_runs(label, categories)
        return [run_of(label, category) for category in categories]

    return Arms(categories, {label: runs_of(label) for label in labels})
