from django.db import models

from pipeline.models.jobs import Job


class FileJob(Job):
    """A job with working files in storage: see `pipeline.jobs.scratch`."""

    token = models.CharField(max_length=40, unique=True, help_text="Names its working files.")

    # While it is in one of these, its files are kept however old they are.
    KEEPS_FILES: tuple[Job.Status, ...] = Job.ACTIVE

    class Meta:
        abstract = True
