"""The stages of each kind of import."""

from PIL import Image

from pipeline.imports import arrivals, composing, originals, pools, searching
from pipeline.jobs.stages import Stage, register
from pipeline.models import Arrival, Import
from pipeline.sources.entries import ON_WEB


def _stages(first: Stage[Import], second: str) -> tuple[Stage[Import], ...]:
    return (
        first,
        Stage(second, originals.work, originals.plan, originals.set_aside),
        Stage("Finding copies", pools.work, pools.plan),
        Stage("Writing the report", pools.close),
    )


FILES = _stages(Stage("Listing files", arrivals.list_files), "Reading photos")
STAGES: dict[str, tuple[Stage[Import], ...]] = {
    Import.Origin.PATH: FILES,
    Import.Origin.UPLOAD: FILES,
    Import.Origin.SEARCH: _stages(Stage("Searching", searching.search_page), "Downloading photos"),
    Import.Origin.FLOWERS: _stages(
        Stage("Downloading", arrivals.download_flowers), "Reading photos"
    ),
}


def is_online(job: Import) -> bool:
    links = job.arrivals.filter(state=Arrival.State.LISTED, kind=ON_WEB)
    return job.origin in (Import.Origin.SEARCH, Import.Origin.FLOWERS) or links.exists()


def warm_up(job: Import) -> None:
    Image.preinit()
    composing.warm_up(job)


register(Import, lambda job: STAGES[job.origin], warm_up, is_online)
