from collections.abc import Iterator
from contextlib import contextmanager

from django.db import models

from pipeline.models.jobs import Job
from pipeline.tables import encodings


class FileJob(Job):
    """A job with working files in storage: see `pipeline.jobs.scratch`."""

    token = models.CharField(max_length=40, unique=True, help_text="Names its working files.")

    # While it is in one of these, its files are kept however old they are.
    KEEPS_FILES: tuple[Job.Status, ...] = Job.ACTIVE

    class Meta:
        abstract = True


class ReadsText(models.Model):
    """Lets a job that stopped at text which is not Unicode ask for its encoding, and go on."""

    encoding = models.TextField(blank=True, help_text="Of text that is not Unicode.")
    undecoded = models.BinaryField(default=b"", help_text="A sample of the text that stopped it.")

    class Meta:
        abstract = True

    @contextmanager
    def decoding(self) -> Iterator[None]:
        """Read inside this. The sample outlasts other errors, which a wrong choice may cause."""
        own = type(self)._default_manager.filter(pk=self.pk)
        try:
            yield
        except encodings.NotUnicode as error:
            own.update(undecoded=error.sample)
            raise
        if self.undecoded:
            own.update(undecoded=b"")

    def encoding_choices(self) -> list[encodings.Choice]:
        return list(encodings.choices(bytes(self.undecoded))) if self.undecoded else []
