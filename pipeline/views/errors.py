from collections.abc import Iterator
from contextlib import contextmanager

from django import forms

from pipeline.errors import UserError
from pipeline.jobs.execution import explain


@contextmanager
def errors_shown_on(form: forms.BaseForm) -> Iterator[None]:
    """End the block at a UserError, and put its sentence at the top of the form."""
    try:
        yield
    except UserError as error:
        form.add_error(None, str(error))


@contextmanager
def upload_errors_shown_on(form: forms.BaseForm) -> Iterator[None]:
    """Likewise, and also where files cannot be read or kept, as on a full disk."""
    try:
        yield
    except (UserError, OSError) as error:
        form.add_error(None, explain(error))
