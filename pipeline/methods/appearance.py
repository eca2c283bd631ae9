"""What `full` and `shape` share: geometric blur descriptors, their similarities, and clusters."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from django import forms
from numpy.typing import NDArray
from PIL.Image import Image as Picture

from pipeline.cache import Measure, cached
from pipeline.jobs.stages import Claim, Stage, outputs
from pipeline.methods.base import Group
from pipeline.models import Run
from pipeline.storage.bulk import batched
from pipeline.vision import default_sizes

MOST_COMPARED = 5000  # Comparing takes time and memory that grow with the square.
ROWS_A_CHUNK = 256
REGION_SIDE = 96  # pixels of a decoded photo's shorter side


def count_field(help_text: str, initial: int | None = None, least: int = 1) -> forms.IntegerField:
    """A number of photos. Without an initial value it may be blank, to follow the pool's size."""
    return forms.IntegerField(
        initial=initial,
        required=initial is not None,
        min_value=least,
        max_value=MOST_COMPARED,
        help_text=help_text,
    )


class AppearanceParameters(forms.Form):
    orientations = forms.IntegerField(
        initial=3, min_value=1, max_value=6, help_text="Of edges, in geometric blur."
    )
    reach = forms.FloatField(
        initial=0.3,
        min_value=0,
        max_value=1,
        help_text="Features match within this share of the region’s diagonal.",
    )
    clusters = count_field("Blank for 20, or one for every 8 photos if that is fewer.")
    smallest_cluster = count_field("Blank for 11, or just over 40% of the mean size if smaller.")
    fewest_picks = count_field("Small clusters are kept, largest first, to reach this.", 5)


def descriptor_measure(run: Run, region: str, box_of: Callable[[int], Sequence[float]]) -> Measure:
    """Describe each image inside `box_of(image id)`. `region` names those boxes in the cache."""
    orientations = run.parameters["orientations"]

    def compute(picture: Picture, image_id: int) -> bytes:
        from pipeline.vision.geometric_blur import describe

        return describe(np.asarray(picture), box_of(image_id), orientations).tobytes()

    return Measure(f"geometric blur 2, {orientations} in {region}", compute, REGION_SIDE)


def similarity_stage(
    measure: Callable[[Run], Measure], images: Callable[[Run], tuple[list[int], list[int]]]
) -> Stage[Run]:
    """A stage that compares a run's own images with each other and with any foreign ones.

    `images(run)` gives the ids of the own images, and of the foreign.
    """

    def plan(run: Run) -> Iterable[list[int]]:
        own, _ = images(run)
        return batched(range(len(own)), ROWS_A_CHUNK)

    def work(claim: Claim[Run]) -> bytes:
        from pipeline.vision.geometric_blur import similarities

        run = claim.job
        own, foreign = images(run)
        # Similarity is symmetric, so the earlier chunks hold the columns that are skipped here.
        described = descriptors(measure(run).key, own[claim.items[0] :] + foreign)
        rows, later = np.split(described, [len(claim.items)])
        reach = run.parameters["reach"]
        among, across = similarities(rows, reach=reach), similarities(rows, later, reach)
        return np.hstack([among, across]).tobytes()

    return Stage("Similarity", work, plan)


def descriptors(key: str, image_ids: list[int]) -> NDArray[np.int16]:
    """Load descriptors, with zeros for any image that was set aside."""
    from pipeline.vision.geometric_blur import ACROSS

    found = dict(cached(key, image_ids))
    blank = bytes(max(map(len, found.values()), default=2 * ACROSS**2))
    data = b"".join(found.get(pk, blank) for pk in image_ids)
    return np.frombuffer(data, np.int16).reshape(len(image_ids), ACROSS**2, -1)


def similarity_matrix(
    run: Run, stage: Stage[Run], own: int, foreign: int = 0
) -> NDArray[np.float32]:
    """Assemble the (own, own + foreign) similarities that a `similarity_stage` computed."""
    matrix = np.empty((own, own + foreign), np.float32)
    for top, output in zip(range(0, own, ROWS_A_CHUNK), outputs(run, stage), strict=True):
        block = np.frombuffer(output, np.float32).reshape(-1, own + foreign - top)
        matrix[top : top + len(block), top:] = block
        matrix[top:, top : top + len(block)] = block[:, : own - top].T
    return matrix


def cluster_photos(
    run: Run, photos: NDArray[np.int64], similarity: NDArray[np.float32]
) -> tuple[list[Group], dict[str, Any]]:
    """Give the picks' clusters, then the dropped ones; and the numbers that were used."""
    from pipeline.vision.clusters import cluster, drop_small

    given = run.parameters
    k = given["clusters"] or default_sizes.clusters(len(photos), given["fewest_picks"])
    smallest = given["smallest_cluster"] or default_sizes.smallest_cluster(len(photos), k)
    found = cluster(similarity, k, run.seed)
    picked = {one.medoid for one in drop_small(found, smallest, given["fewest_picks"])}
    groups = [
        Group(
            head=int(photos[one.medoid]),
            members=dict(zip(photos[one.members].tolist(), one.similarities.tolist(), strict=True)),
            picked=one.medoid in picked,
        )
        for one in found
    ]
    groups.sort(key=lambda group: not group.picked)
    return groups, {"clusters": len(found), "smallest_cluster": smallest}


def warm_up() -> None:
    import pipeline.vision.clusters  # noqa: F401
    from pipeline.vision.geometric_blur import describe

    describe(np.zeros((1, 1, 3), np.uint8))
