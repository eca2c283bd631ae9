from typing import Any

from django.db import migrations, models


def move_options_to_fields(apps: Any, schema_editor: Any) -> None:
    imports = apps.get_model("pipeline", "Import").objects.using(schema_editor.connection.alias)
    for pk, options in list(imports.values_list("pk", "options")):
        search = options.get("search", {})
        imports.filter(pk=pk).update(
            path=options.get("path", ""),
            files_sent=options.get("sent", False),
            batches=options.get("batches", 0),
            service=options.get("service", ""),
            words=search.get("words", ""),
            wanted=search.get("wanted", 0),
            any_licence=search.get("any_licence", False),
            api_key=search.get("key", ""),
            roots=options.get("roots"),
        )


def move_fields_to_options(apps: Any, schema_editor: Any) -> None:
    imports = apps.get_model("pipeline", "Import").objects.using(schema_editor.connection.alias)
    for job in list(imports.all()):
        options = {}
        if job.path:
            options = {"path": job.path, "roots": job.roots, "sent": job.files_sent}
        elif job.batches:
            options = {"batches": job.batches}
        elif job.service:
            search = {"words": job.words, "wanted": job.wanted, "any_licence": job.any_licence}
            options = {"service": job.service, "search": search | {"key": job.api_key}}
        imports.filter(pk=job.pk).update(options=options)


class Migration(migrations.Migration):
    dependencies = [
        ("pipeline", "0003_upload_jobs"),
    ]

    operations = [
        migrations.AddField(
            model_name="import",
            name="any_licence",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="import",
            name="api_key",
            field=models.TextField(blank=True, editable=False, help_text="Kept until it is done."),
        ),
        migrations.AddField(
            model_name="import",
            name="batches",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="import",
            name="files_sent",
            field=models.BooleanField(default=False, help_text="Launch copied them into storage."),
        ),
        migrations.AddField(
            model_name="import",
            name="path",
            field=models.TextField(blank=True, help_text="Quoted, as in a URL."),
        ),
        migrations.AddField(
            model_name="import",
            name="roots",
            field=models.JSONField(
                blank=True, help_text="If set, it reads only inside these.", null=True
            ),
        ),
        migrations.AddField(
            model_name="import",
            name="service",
            field=models.CharField(blank=True, max_length=20),
        ),
        migrations.AddField(
            model_name="import",
            name="wanted",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="import",
            name="words",
            field=models.TextField(blank=True),
        ),
        migrations.RunPython(move_options_to_fields, move_fields_to_options),
        migrations.RemoveField(model_name="import", name="options"),
    ]
