"""The forms in which a study offers its dataset. Each is written while it downloads."""

from collections.abc import Callable, Iterable, Iterator

from evaluation.datasets.coco import annotations, coco
from evaluation.datasets.dataset import Dataset, Files
from evaluation.datasets.image_folder import image_folder
from evaluation.datasets.samples import Sample
from evaluation.datasets.yolo import yolo
from evaluation.results import File, Output
from evaluation.results.outputs import PHOTO_COST, ROW_COST, R, never
from evaluation.results.split import Split
from pipeline.storage import archives

SPLIT_COST = 3  # enough to make it a job, since it may run a network and has notices to show


def downloads(
    samples: Callable[[R], Iterable[Sample]], describe: Callable[[R], str]
) -> list[Output]:
    """The dataset in each of its forms, for a kind of study that has these `samples`."""

    def has_photos(results: R) -> bool:
        return any(samples(results))

    def archive(
        name: str, summary: str, layout: Callable[[Dataset], Files], usual: Split | None = None
    ) -> File[R]:
        def cost(results: R) -> float:
            return PHOTO_COST * results.photo_count + (SPLIT_COST if results.split or usual else 0)

        def write(results: R) -> Iterator[bytes]:
            split = results.split or usual
            dataset = Dataset(results, samples(results), describe(results), split, cost(results))
            return archives.zipped(layout(dataset))

        # YOLO can be refused, and would put the photos in the zip of everything a third time.
        zipped = never if layout is yolo else has_photos
        return File(name, "zip", summary, write, zipped, cost, can_split=True)

    def json_alone(results: R) -> Iterator[bytes]:
        return annotations(Dataset(results, samples(results), describe(results), None, 0))

    def json_cost(results: R) -> float:
        return 10 * ROW_COST * results.photo_count

    return [
        archive("imagefolder", "The dataset, a folder a category.", image_folder),
        archive("coco", "The dataset as COCO, with its photos.", coco),
        archive("yolo", "The boxes for YOLO, with their photos.", yolo, Split()),
        File("annotations", "json", "The COCO JSON alone.", json_alone, has_photos, json_cost),
    ]
