"""The votes with their images, as an ImageFolder that Hugging Face `datasets` loads."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Generic

import numpy as np
from django.template.loader import render_to_string

from evaluation.datasets.files import naming_faults
from evaluation.datasets.metadata import JSON_LINES
from evaluation.datasets.samples import items_of
from evaluation.exports.catalog import describe
from evaluation.kinds.comparison.report.findings import F
from evaluation.models import Item
from evaluation.results.outputs import PHOTO_COST, ROW_COST, File
from evaluation.results.tables import in_batches
from evaluation.stats.clicks import Indices
from pipeline.errors import UserError
from pipeline.sources.entries import CREDIT_COLUMNS
from pipeline.storage.bulk import batched
from pipeline.storage.copies import exact_copy
from pipeline.tables.write import verbatim_csv


@dataclass(frozen=True)
class Layout(Generic[F]):
    """What a kind's dataset holds of each vote, besides its prompt, question and rater."""

    summary: str
    columns: dict[str, str]  # each name and its meaning
    images: Callable[[F], dict[str, Indices]]  # by column, the item of each row of `by_vote`
    cells: Callable[[F, Indices], Iterator[dict[str, Any]]]  # the other columns, for some rows


class Dataset(Generic[F]):
    def __init__(self, findings: F, layout: Layout[F]) -> None:
        self.findings, self.layout, self.shown = findings, layout, layout.images(findings)
        stored = items_of(findings.study).values_list("pk", "image__sha256", "role", "name")
        self.sha256: dict[int, str] = {}  # by item
        self.names: dict[int, str] = {}
        self.reference: dict[int, int] = {}  # by prompt
        for rows in batched(stored.iterator(), 5000):
            places = findings.indices(np.array([pk for pk, *_ in rows])).tolist()
            for item, (_, sha256, role, name) in zip(places, rows, strict=True):
                self.sha256[item], self.names[item] = sha256, name
                if role == Item.Role.REFERENCE:
                    self.reference[int(findings.category[item])] = item

        once, kept = findings.once, np.zeros(len(findings.category), bool)
        kept[list(self.sha256)] = True
        whole = once[np.all([kept[item[once]] for item in self.shown.values()], axis=0)]
        # The first rows set each column's type, so those with a reference lead.
        bare = ~np.isin(findings.by_vote.prompt[whole], list(self.reference))
        self.rows, self.left_out = whole[np.argsort(bare, kind="stable")], len(once) - len(whole)
        self.has_references = not bare.all()

    def path(self, item: int) -> str:
        return f"images/{self.sha256[item][:16]}.png"

    def records(self) -> Iterator[dict[str, Any]]:
        findings, cast = self.findings, self.findings.by_vote
        columns = cast.prompt, cast.question, cast.rater, *self.shown.values()
        rows, own = in_batches(self.rows, *columns), self.layout.cells(findings, self.rows)
        for (at, asked, rater, *items), cells in zip(rows, own, strict=True):
            files: dict[str, int | None] = dict(zip(self.shown, items, strict=True))
            if self.has_references:
                files["reference"] = self.reference.get(at)
            prompt, question = findings.categories[at], findings.questions[asked]
            yield {
                **{f"{k}_file_name": None if v is None else self.path(v) for k, v in files.items()},
                "prompt": prompt.description,
                **cells,
                "question": question.name,
                "prompt_id": prompt.name,
                "group": prompt.group,
                "rater": findings.raters[rater],
            }

    def metadata(self) -> Iterator[bytes]:
        for records in batched(self.records(), 2000):
            yield "".join(f"{json.dumps(record)}\n" for record in records).encode()
            self.findings.on_written(ROW_COST * len(records))

    def image(self, item: int) -> Iterator[bytes]:
        """A generator, so that a zip reads each image only when its turn comes."""
        with naming_faults(self.names[item]):
            yield exact_copy(self.sha256[item])
        self.findings.on_written(PHOTO_COST)

    def files(self) -> dict[str, int]:
        """An item for each path."""
        prompts = np.unique(self.findings.by_vote.prompt[self.rows]).tolist()
        judged = np.unique([item[self.rows] for item in self.shown.values()]).tolist()
        references = [self.reference[at] for at in prompts if at in self.reference]
        return {f"train/{self.path(item)}": item for item in [*judged, *references]}

    def credits(self, files: dict[str, int]) -> list[list[str]]:
        items = items_of(self.findings.study).exclude(**dict.fromkeys(CREDIT_COLUMNS, ""))
        rows = items.values_list("image__sha256", *CREDIT_COLUMNS).distinct()
        paths = {self.sha256[item]: path for path, item in files.items()}
        return [[paths[sha256], *credit] for sha256, *credit in rows if sha256 in paths]

    def zipped(self) -> Iterator[bytes]:
        from zipstream import ZIP_DEFLATED, ZipStream

        findings = self.findings
        if not len(self.rows):
            raise UserError(f"“{findings.study}” has no vote with its images{findings.yet}.")
        files, archive = self.files(), ZipStream()
        credits = self.credits(files)
        card = {"dataset": self, "images": len(files), "history": describe(findings)}
        text = render_to_string("evaluation/kinds/comparison/card.md", card | {"credits": credits})
        archive.add(text.encode(), "README.md")
        if credits:
            lines = verbatim_csv(["file_name", *CREDIT_COLUMNS], credits)
            archive.add(map(str.encode, lines), "credits.csv")
        archive.add(self.metadata(), JSON_LINES, compress_type=ZIP_DEFLATED)
        for path, item in files.items():
            archive.add(self.image(item), path)
        return iter(archive)


def dataset(layout: Layout[F]) -> File[F]:
    def cost(findings: F) -> float:
        votes = len(findings.once)
        return PHOTO_COST * min(len(findings.category), findings.images * votes) + ROW_COST * votes

    return File(
        "dataset",
        "zip",
        layout.summary,
        lambda findings: Dataset(findings, layout).zipped(),
        zipped=lambda findings: bool(len(Dataset(findings, layout).rows)),
        cost=cost,
        offered=lambda study: not study.imported,  # which has no images
    )
