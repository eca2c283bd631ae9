"""Adding the drawn sample."""

from pathlib import Path

from pipeline.imports.launch import launch_path
from pipeline.models import Import, Job
from pipeline.storage.working import working_folder

SAMPLE_PHOTOS = 160  # in each category


def launch_sample() -> Import:
    from pipeline.sources.sample import CATEGORIES, draw_pool

    if under_way := Import.objects.filter(is_sample=True, status__in=Job.ACTIVE).first():
        return under_way
    with working_folder("iconic-sample-") as scratch:
        folder = Path(scratch, "the drawn sample")
        for category in CATEGORIES:
            (folder / category).mkdir(parents=True)
            for name, data in draw_pool(category, SAMPLE_PHOTOS):
                (folder / category / name).write_bytes(data)
        return launch_path(folder, is_sample=True)
