"""What every layout of a dataset is written from."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from evaluation.datasets.audit import audit_records
from evaluation.datasets.files import upright_file
from evaluation.datasets.samples import Sample, by_image, name_with_classes
from evaluation.datasets.splits import Division, divide
from evaluation.results import Results
from evaluation.results.split import SIDES, Split
from pipeline.errors import UserError
from pipeline.wording import counted, listed

Files = Iterator[tuple[str, bytes | Iterator[bytes]]]  # paths in a zip, with their content

MOST_NAMED = 5


class Dataset:
    """`cost` is that of writing it all, which paces a job's bar."""

    def __init__(
        self,
        results: Results,
        samples: Iterable[Sample],
        analysis: str,
        split: Split | None,
        cost: float,
    ) -> None:
        self.results, self.samples, self.analysis = results, list(samples), analysis
        self.split, self.cost = split, cost
        self.audits = audit_records(results)  # now, while they are of these labels
        if not self.samples:
            raise UserError(
                f"“{results.study}” has no settled photo to put in a dataset yet; "
                "label some more, or decide some yourself on its Results page."
            )

    @cached_property
    def division(self) -> Division:
        if self.split:
            return divide(self.results, self.samples, self.split)
        return Division([SIDES[0]] * len(self.samples), 0, [])

    @cached_property
    def sides(self) -> dict[str, list[Sample]]:
        """The samples of each side that has any. Without a split, all are in train."""
        sides: dict[str, list[Sample]] = {side: [] for side in SIDES}
        for side, sample in zip(self.division.sides, self.samples, strict=True):
            sides[side].append(sample)
        return {side: samples for side, samples in sides.items() if samples}

    @cached_property
    def in_two_classes(self) -> list[list[Sample]]:
        return [same for same in by_image(self.samples) if len(same) > 1]

    def notices(self) -> Iterator[str]:
        """What a user should know before training on it."""
        if unproven := [f"“{one['category']}”" for one in self.audits if not one["proven"]]:
            yield f"The precision and recall wanted are not proven for {listed(unproven)}."
        yield from self.results.warnings()
        if twice := self.in_two_classes:
            yield (
                f"{counted(len(twice), 'photo', ' is,s are')} in two classes or more: "
                f"{listed(twice, MOST_NAMED, name_with_classes)}."
            )
        present = {one.photo.category for one in self.samples}
        if empty := [f"“{c.name}”" for c in self.results.categories if c.name not in present]:
            yield f"There is no photo of {listed(empty)} yet, and so no such class."
        yield from self.division.notices

    def photo_file(self, sample: Sample) -> Iterator[bytes]:
        """A generator, so that a zip reads each photo only when its turn comes."""
        yield upright_file(sample.photo)
        self.results.on_written(self.cost / len(self.samples))
