"""The stages of each kind of import."""

from PIL import Image

from pipeline.imports import listing, pooling, reading
from pipeline.jobs.stages import Stage, register
from pipeline.models import Import


def _stages(first: Stage[Import], second: str) -> tuple[Stage[Import], ...]:
    return (
        first,
        Stage(second, reading.work, reading.plan, reading.set_aside),
        Stage("Finding copies", pooling.work, pooling.plan),
        Stage("Writing the report", pooling.close),
    )


FILES = _stages(Stage("Listing files", listing.list_files), "Reading photos")
STAGES: dict[str, tuple[Stage[Import], ...]] = {
    Import.Origin.PATH: FILES,
    Import.Origin.UPLOAD: FILES,
    Import.Origin.SEARCH: _stages(Stage("Searching", listing.search_page), "Downloading photos"),
    Import.Origin.FLOWERS: _stages(
        Stage("Downloading", listing.download_flowers), "Reading photos"
    ),
}


register(Import, lambda job: STAGES[job.origin], warm_up=lambda job: Image.preinit())
