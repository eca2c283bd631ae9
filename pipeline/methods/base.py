"""What a method is, and how it hands in its result."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, repeat
from typing import Any

import numpy as np
from django import forms
from django.db import transaction
from django.http import HttpRequest
from numpy.typing import ArrayLike, NDArray

from pipeline.errors import UserError
from pipeline.jobs.stages import Claim, Stage
from pipeline.models import Cluster, Layout, Run
from pipeline.storage.bulk import batched, insert
from pipeline.vision.networks.weights import WeightsSource

LAYOUTS_A_TRANSACTION = 5000


@dataclass(frozen=True)
class Method:
    """A way to turn a pool into ordered picks.

    `parameters` is a form whose initial values are the defaults; `run.parameters` holds its
    cleaned data. `prepare` fixes `run.version` and `run.inputs` for all the runs of a launch,
    before they are saved. `warm_up` loads heavy libraries in a worker. `template`, with what
    `context` gives it, is added to the run's page.
    """

    name: str
    summary: str
    stages: Sequence[Stage[Run]]
    parameters: type[forms.Form] = forms.Form
    default: bool = False  # it runs when the user names no method
    ranks: bool = True  # the order of its layouts means something
    weights: Sequence[WeightsSource] = ()  # of the networks that it runs
    drops: str = ""  # why it marks photos as dropped, in a sentence
    colour: int | None = None  # its place in the charts' palette, the same in every study
    prepare: Callable[[Sequence[Run]], None] = lambda runs: None
    warm_up: Callable[[], object] = lambda: None
    template: str = ""
    context: Callable[[HttpRequest, Run], dict[str, Any]] = lambda request, run: {}


@dataclass(frozen=True)
class Group:
    """A cluster: its head's photo id, and each other member's similarity to the head."""

    head: int
    members: Mapping[int, float] = field(default_factory=dict)
    picked: bool = True


@dataclass(frozen=True)
class Selection:
    """A run's result. `ranking` holds photo ids, best first, and every photo named elsewhere."""

    ranking: ArrayLike
    groups: Sequence[Group]  # picks in order, then any dropped clusters
    scores: ArrayLike | None = None  # (n,), in the ranking's order; NaN for none
    boxes: ArrayLike | None = None  # (n, 4), likewise
    fates: Mapping[int, Layout.Fate] = field(default_factory=dict)
    notes: Sequence[str] = ()
    details: Mapping[str, Any] = field(default_factory=dict)


def store_selection(
    run: Run, selection: Selection, atomic: Callable[[], Any] = transaction.atomic
) -> None:
    """Replace a run's result, in transactions short enough not to hold up raters."""
    counts = {"pool": run.pool().count(), "ranked": np.size(selection.ranking)}
    fates = Counter(str(fate) for fate in selection.fates.values() if fate != Layout.Fate.RANKED)
    notes = [*selection.notes, *set_aside_notes(run)]
    with atomic():
        if run.layouts.exists() or run.clusters.exists():
            run.layouts.all().delete()
            run.clusters.all().delete()
        Run.objects.filter(pk=run.pk).update(
            notes=notes, details=dict(selection.details), counts=counts | fates
        )
        columns = layout_columns(run, selection, store_clusters(run, selection.groups))
        batches = batched(zip(*columns.values(), strict=True), LAYOUTS_A_TRANSACTION)
        insert(Layout, list(columns), next(batches, []))
    for rows in batches:
        with atomic():
            insert(Layout, list(columns), rows)


def store_clusters(run: Run, groups: Sequence[Group]) -> list[Cluster]:
    ranks = count(1)
    return Cluster.objects.bulk_create(
        Cluster(
            run=run,
            rank=next(ranks) if group.picked else None,
            photo_id=int(group.head),
            size=len({group.head, *group.members}),
        )
        for group in groups
    )


def selecting(name: str, select: Callable[[Run], Selection]) -> Stage[Run]:
    """A method's last stage, which stores what `select(run)` returns."""

    def work(claim: Claim[Run]) -> None:
        run = claim.job
        if not run.category.pool().filter(id__lte=run.last_photo_id).exists():
            raise UserError(
                f"The photos that “{run.category}” had at launch have all left its pool; "
                "add some, and launch a new run."
            )
        store_selection(run, select(run), claim.holding)

    return Stage(name, work)


def layout_columns(
    run: Run, selection: Selection, clusters: list[Cluster]
) -> dict[str, Iterable[Any]]:
    """The values of each of `Layout`'s columns, in the ranking's order.

    A model instance for each photo would make storing a large pool several times slower.
    """
    photos = np.asarray(selection.ranking, dtype=int).tolist()
    x0, y0, x1, y1 = cells(selection.boxes, (len(photos), 4)).T
    fate_of = {photo: str(fate) for photo, fate in selection.fates.items()}
    cluster_of, similarity_of = {}, {}
    for group, cluster in zip(selection.groups, clusters, strict=True):
        for photo, similarity in {**group.members, group.head: 1}.items():
            cluster_of[int(photo)] = cluster.pk
            similarity_of[int(photo)] = float(similarity)
    ranked = Layout.Fate.RANKED.value
    return {
        "run_id": repeat(run.pk, len(photos)),
        "photo_id": photos,
        "rank": range(1, len(photos) + 1),
        "score": cells(selection.scores, (len(photos),)),
        "x0": x0,
        "y0": y0,
        "x1": x1,
        "y1": y1,
        "fate": (fate_of.get(photo, ranked) for photo in photos),
        "cluster_id": map(cluster_of.get, photos),
        "similarity": map(similarity_of.get, photos),
    }


def cells(values: ArrayLike | None, shape: tuple[int, ...]) -> NDArray[np.object_]:
    """Numbers as the database takes them: rounded, and None where there is no finite one."""
    numbers = np.full(shape, np.nan if values is None else values, float)
    result = numbers.round(5).astype(object)
    result[~np.isfinite(numbers)] = None
    return result


def set_aside_notes(run: Run) -> list[str]:
    faulty = run.category.pool().filter(id__lte=run.last_photo_id).exclude(image__fault="")
    return [
        f"{source} was set aside. {fault}"
        for source, fault in faulty.values_list("source", "image__fault")[:50]
    ]
