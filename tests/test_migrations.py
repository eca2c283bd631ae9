from io import StringIO

import pytest
from django.core.management import call_command


@pytest.mark.django_db
def test_every_change_to_a_model_has_its_migration():
    report = StringIO()
    call_command("makemigrations", dry_run=True, interactive=False, stdout=report)
    assert report.getvalue() == "No changes detected\n"
