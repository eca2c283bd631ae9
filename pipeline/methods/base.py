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

from pipeline.jobs.stages import Claim, Stage
from pipeline.models import Cluster, Layout, Run
from pipeline.storage.bulk import batched, insert
from pipeline.vision.networks.weights import WeightsSource

LAYOUTS_A_TRANSACTION = 5000


@dataclass(frozen=True)
class Method:
    """A way to turn a pool into ordered picks.

    `parameters` is a form whose initial values are the defaults; `run.parameters` holds its
    cleaned data. `prepare` fixes `run.version` and `run.inputs` at launch, before the run is
    saved. `warm_up` loads heavy libraries in a worker. `template`, with what `context` gives it,
    is added to the run's page.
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
    prepare: Callable[[Run], None] = lambda run: None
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
    with atomic():
        run.layouts.all().delete()
        run.clusters.all().delete()
        ranks = count(1)
        clusters = Cluster.objects.bulk_create(
            Cluster(
                run=run,
                rank=next(ranks) if group.picked else None,
                photo_id=int(group.head),
                size=len({group.head, *group.members}),
            )
            for group in selection.groups
        )
    columns = layout_columns(run, selection, clusters)
    for rows in batched(zip(*columns.values(), strict=True), LAYOUTS_A_TRANSACTION):
        with atomic():
            insert(Layout, list(columns), rows)

    counts = {"pool": run.pool().count(), "ranked": np.size(selection.ranking)}
    fates = Counter(str(fate) for fate in selection.fates.values() if fate != Layout.Fate.RANKED)
    notes = [*selection.notes, *set_aside_notes(run)]
    with atomic():
        Run.objects.filter(pk=run.pk).update(
            notes=notes, details=dict(selection.details), counts=counts | fates
        )


def selecting(name: str, select: Callable[[Run], Selection]) -> Stage[Run]:
    """A method's last stage, which stores what `select(run)` returns."""

    def work(claim: Claim[Run]) -> None:
        store_selection(claim.job, select(claim.job), claim.holding)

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
