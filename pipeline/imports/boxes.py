"""Put imported boxes on the photos that they name."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from typing import IO

from django.db import connection, transaction
from django.utils import timezone

from pipeline.boxes.precedence import Topic
from pipeline.errors import UserError
from pipeline.imports.box_history import Changes, compare
from pipeline.imports.box_labels import NO_LABEL, Labels
from pipeline.imports.box_photos import KnownPhoto, PhotoIndex
from pipeline.imports.upload_jobs import identity_of
from pipeline.jobs import scratch
from pipeline.models import Box, BoxImport, Category, Job
from pipeline.names import path_key, storable
from pipeline.reporting import Report, phase, unreported
from pipeline.storage.bulk import insert
from pipeline.storage.keeping import keeping_files
from pipeline.tables.box_placing import place
from pipeline.tables.boxes import EDGES, ListedBox, boxes_on_photos
from pipeline.vision.overlap import area
from pipeline.wording import counted, listed

COLUMNS = (
    "image_id",
    "subject",
    "label",
    "category_id",
    "origin",
    "box_import_id",
    "dated",
    *EDGES,
)


@dataclass
class CheckedBoxes:
    """A file's boxes, ready to be stored, and what was done to them."""

    read: list[str]  # sentences on its tables
    kept: dict[Topic, list[float]] = field(default_factory=dict)
    categories: dict[str, int | None] = field(default_factory=dict)  # by label
    mended: list[str] = field(default_factory=list)
    smaller: int = 0
    predicted: int = 0
    unknown: list[str] = field(default_factory=list)
    changes: Changes = field(default_factory=Changes)

    def offer(self, topic: Topic, corners: list[float]) -> None:
        if rival := self.kept.get(topic):
            self.smaller += 1
            corners = max(rival, corners, key=lambda box: (area(box), box))
        self.kept[topic] = corners

    def summary(self) -> str:
        if self.changes.is_repeat:
            return " ".join(
                ["This file was imported before, so nothing changed.", *self.left_out()]
            )
        imported = f"Imported {counted(len(self.kept), 'box', 'es')}."
        notes = (*self.changes.notes(), *self.mended, *self.left_out(), *self.without_category())
        return " ".join([imported, *notes, *self.read])

    def left_out(self) -> list[str]:
        said = []
        if self.smaller:
            said.append(f"Left out {self.smaller:,} beside a larger one with the same label.")
        if self.predicted:
            said.append(f"Left out {self.predicted:,} that a model predicted.")
        if self.unknown:
            said.append(
                f"Left out {len(self.unknown):,} on unknown photos, such as {self.unknown[0]}."
            )
        return said

    def without_category(self) -> list[str]:
        objects = (topic.label for topic in self.kept if topic.subject == Box.Subject.OBJECT)
        loose = Counter(label for label in objects if not self.categories[label])
        said = []
        if unlabelled := loose.pop("", 0):
            said.append(
                f"No dataset will use {unlabelled:,} without a label on photos in several "
                "categories; give them one, and import the file again."
            )
        if names := [f"“{label[:40]}”" for label, _ in loose.most_common()]:
            said.append(
                f"No dataset will use {counted(loose.total(), 'box', 'es')} labelled "
                f"{listed(names)}, since no category is called that; to match a label to one, "
                "import the file again with LABEL=CATEGORY."
            )
        return said


@keeping_files()
def import_boxes(
    file: IO[bytes],
    name: str,
    subject: str = Box.Subject.OBJECT,
    report: Report = unreported,
    labels: str = "",
    encoding: str = "",
) -> str:
    """Store every box, or none if the file is faulty, and say what was done. No worker is used."""
    job = BoxImport(
        token=scratch.new_token(),
        **identity_of(file, name),
        subject=subject,
        labels=storable(labels),
        encoding=encoding,
    )
    file.seek(0)
    boxes = check_boxes(job, file, report)
    with transaction.atomic():
        job.status, job.finished = Job.Status.DONE, timezone.now()
        job.save()
        store_boxes(job, boxes)
    return job.summary


def check_boxes(job: BoxImport, file: IO[bytes], report: Report) -> CheckedBoxes:
    """The slow part of an import, which stores nothing. Each label keeps a photo's largest box."""
    name, labels = job.file_name, Labels(job.labels)
    every, read = boxes_on_photos(file, name, phase(report, 0, 50), job.encoding)
    if not every:
        raise UserError(f"{name} has no boxes; add some, or choose another file.")
    drawn = [box for box in every if not box.predicted]
    if not drawn:
        raise UserError(f"A model predicted every box in {name}; import boxes that people drew.")
    checked = CheckedBoxes(read, predicted=len(every) - len(drawn))
    known, checked.unknown = _find_photos(drawn, phase(report, 50, 85))
    if not known:
        raise UserError(
            f"{name} names no photo that has been added (its first is {checked.unknown[0]}); "
            "add the photos first, or name them as `iconic export photos` does."
        )
    placed = place([box for box, _ in known], lambda index: known[index][1][0].size)
    for (box, photos), corners in zip(known, placed.corners, strict=True):
        if corners:
            subject = box.subject_or(str(job.subject))
            label = NO_LABEL if subject == Box.Subject.SKY else labels.of(box.label, photos)
            checked.categories[label.key] = label.category
            topic = Topic(photos[0].image_id, subject, label.key)
            checked.offer(topic, [round(edge, 5) for edge in corners])
    if not checked.kept:
        raise UserError(f"Every box in {name} is empty; give each two different corners.")
    checked.mended, checked.changes = placed.notes(), compare(job, checked.kept)
    return checked


@transaction.atomic
def store_boxes(job: BoxImport, boxes: CheckedBoxes) -> None:
    """In plain SQL, because raters wait for this transaction and `bulk_create` is far slower."""
    job.summary = storable(boxes.summary())
    job.save(update_fields=["summary"])
    if boxes.changes.is_repeat:
        return
    existing = set(Category.objects.values_list("pk", flat=True))
    categories = {label: pk for label, pk in boxes.categories.items() if pk in existing}
    origin, now = Box.Origin.IMPORTED.value, timezone.now()
    dates, for_sql = boxes.changes.repeated, cache(connection.ops.adapt_datetimefield_value)
    rows = (
        (*topic, categories.get(topic.label), origin, job.pk, for_sql(dates.get(topic, now)), *box)
        for topic, box in boxes.kept.items()
    )
    insert(Box, COLUMNS, rows)


def set_undone(job: BoxImport, undone: bool) -> None:
    """Undo an import, so that what counted before it counts again; or take that back."""
    if not job.boxes.exists():
        raise UserError(f"The import of {job.file_name} holds no boxes, so nothing would change.")
    job.undone = undone
    job.save(update_fields=["undone"])


def _find_photos(
    boxes: list[ListedBox], report: Report
) -> tuple[list[tuple[ListedBox, list[KnownPhoto]]], list[str]]:
    """The boxes that name a photo, each with its photos, and the names in the others."""
    index, known, unknown = PhotoIndex(), [], []
    named: dict[tuple[str, str], list[KnownPhoto]] = {}
    first_called: dict[KnownPhoto, str] = {}
    for done, box in enumerate(boxes):
        report(done, len(boxes))
        if (photos := named.get((box.file, box.category))) is None:
            photos = named[box.file, box.category] = index.named_by(box)
        if not photos:
            where = f" in “{box.category[:100]}”" if box.category else ""
            unknown.append(f"“{box.file[:100]}”{where}")
            continue
        other = first_called.setdefault(photos[0], box.file)
        if other != box.file and path_key(other) != path_key(box.file):
            raise box.error(f"“{box.file}” and “{other}” fit the same photo; keep one of them")
        box.drawn_on(photos[0].size)  # even fractions are wrong if the photo was turned or cropped
        known.append((box, photos))
    return known, unknown
