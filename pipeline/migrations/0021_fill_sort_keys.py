from typing import Any

from django.db import migrations

from pipeline.names import sort_key


def fill(apps: Any, schema_editor: Any) -> None:
    categories = apps.get_model("pipeline", "Category").objects.using(
        schema_editor.connection.alias
    )
    for pk, name in list(categories.values_list("pk", "name")):
        categories.filter(pk=pk).update(sort_key=sort_key(name))


class Migration(migrations.Migration):
    dependencies = [("pipeline", "0020_sort_keys_and_moved_sources")]

    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
