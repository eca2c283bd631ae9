from typing import Any

from django.db import migrations, models


def tie_names_to_categories(apps: Any, schema_editor: Any) -> None:
    alias = schema_editor.connection.alias
    imports = apps.get_model("pipeline", "Import").objects.using(alias)
    arrivals = apps.get_model("pipeline", "Arrival").objects.using(alias)
    categories = apps.get_model("pipeline", "Category").objects.using(alias)
    users = dict(categories.filter(is_sample=False).values_list("name", "pk"))
    drawn = dict(categories.filter(is_sample=True).values_list("name", "pk"))
    drawn |= {name.removesuffix(" (sample)"): pk for name, pk in drawn.items()}
    for job in list(imports.values("pk", "category", "counts", "is_sample")):
        listed = arrivals.filter(job=job["pk"]).values_list("category", flat=True).distinct()
        names = {job["category"], *(job["counts"] or listed)}
        ids = drawn if job["is_sample"] else users
        imports.filter(pk=job["pk"]).update(
            category_ids={name: ids[name] for name in names if name in ids}
        )


class Migration(migrations.Migration):
    dependencies = [("pipeline", "0004_import_fields")]

    operations = [
        migrations.AddField(
            model_name="import",
            name="category_ids",
            field=models.JSONField(
                blank=True,
                default=dict,
                help_text="By the names that its arrivals and counts use.",
            ),
        ),
        migrations.RunPython(tie_names_to_categories, migrations.RunPython.noop),
    ]
