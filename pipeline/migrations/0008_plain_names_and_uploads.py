from typing import Any

from django.db import migrations

from pipeline.names import plain_name, unused_name


def make_names_plain(apps: Any, schema_editor: Any) -> None:
    """The first release's edit form kept double spaces, in names that no source could then give."""
    categories = apps.get_model("pipeline", "Category").objects.using(
        schema_editor.connection.alias
    )
    names = dict(categories.values_list("pk", "name"))
    used = set(names.values())
    for pk, name in names.items():
        if (plain := plain_name(name)) not in (name, ""):
            categories.filter(pk=pk).update(name=unused_name(plain[:190], used))


def mark_uploads(apps: Any, schema_editor: Any) -> None:
    runs = apps.get_model("pipeline", "Run").objects.using(schema_editor.connection.alias)
    runs.filter(version__startswith="upload ").update(is_uploaded=True)


class Migration(migrations.Migration):
    dependencies = [("pipeline", "0007_kept_out_and_versions")]

    operations = [
        migrations.RunPython(make_names_plain, migrations.RunPython.noop),
        migrations.RunPython(mark_uploads, migrations.RunPython.noop),
    ]
