"""How a file's boxes stand to those that the site has already."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from pipeline.boxes.precedence import CountingBox, Topic, counting
from pipeline.models import Box, BoxImport
from pipeline.storage.bulk import IDS_A_QUERY, batched
from pipeline.wording import counted


@dataclass
class Changes:
    # Boxes that were imported before keep their dates, so that a file which is imported again,
    # corrected or not, does not overturn what was decided in between.
    repeated: dict[Topic, datetime] = field(default_factory=dict)
    outranked: int = 0  # of the repeated ones
    replacing: int = 0
    dropped: int = 0  # boxes of the last file of this name, which this one lacks
    is_repeat: bool = False

    def notes(self) -> list[str]:
        said = {
            f"This replaces {self.replacing:,} that counted before.": self.replacing,
            f"An earlier import had {len(self.repeated):,} of them.": self.repeated,
            f"A study or an admin has since overruled {self.outranked:,} of those.": self.outranked,
            f"The last file of this name had {counted(self.dropped, 'box', 'es')} that this one "
            "lacks; if this one corrects it, undo that import.": self.dropped,
        }
        return [sentence for sentence, count in said.items() if count]


def compare(job: BoxImport, boxes: Mapping[Topic, list[float]]) -> Changes:
    changes = Changes()
    current: dict[Topic, CountingBox] = {}
    imported: dict[Topic, CountingBox] = {}
    images = {topic.image for topic in boxes}
    for batch in batched(images, IDS_A_QUERY):
        found = counting(stored := Box.objects.filter(image__in=batch))
        current |= found
        if any(box.origin != Box.Origin.IMPORTED for box in found.values()):
            found = counting(stored.filter(origin=Box.Origin.IMPORTED))
        imported |= found
    for topic, corners in boxes.items():
        if (before := imported.get(topic)) and before.corners == corners:
            changes.repeated[topic] = before.dated
            changes.outranked += current[topic] != before
        else:
            changes.replacing += topic in current
    earlier = BoxImport.objects.filter(undone=False, boxes__isnull=False).order_by("pk")
    if len(changes.repeated) == len(boxes):
        changes.is_repeat = earlier.filter(sha256=job.sha256).exists()
    if namesake := earlier.filter(file_name=job.file_name).last():
        theirs = counting(namesake.boxes.all()).keys()
        if any(topic.image in images for topic in theirs):  # or it is about other photos
            changes.dropped = len(theirs - boxes.keys())
    return changes
