"""An upload called “named” would pass for the built-in method of that name."""

from typing import Any

from django.db import migrations
from django.db.models import Value
from django.db.models.functions import Concat


def rename(apps: Any, schema_editor: Any) -> None:
    runs = apps.get_model("pipeline", "Run").objects.using(schema_editor.connection.alias)
    uploads = runs.filter(is_uploaded=True, method__iexact="named")
    uploads.update(method=Concat("method", Value(" (uploaded)")))


class Migration(migrations.Migration):
    dependencies = [("pipeline", "0018_searches")]
    operations = [migrations.RunPython(rename, migrations.RunPython.noop)]
