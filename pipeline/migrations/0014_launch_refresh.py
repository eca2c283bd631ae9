from typing import Any

from django.db import migrations


def launch(apps: Any, schema_editor: Any) -> None:
    """A job does the work, since a backup is migrated before its photos are unpacked."""
    alias = schema_editor.connection.alias
    if apps.get_model("pipeline", "Image").objects.using(alias).exclude(format="JPEG").exists():
        refreshes = apps.get_model("pipeline", "Refresh").objects.using(alias)
        job = refreshes.create(kind="pipeline.refresh", alone=True)
        chunks = apps.get_model("pipeline", "Chunk").objects.using(alias)
        chunks.create(job_id=job.pk, stage=0, planning=True)


def discard(apps: Any, schema_editor: Any) -> None:
    jobs = apps.get_model("pipeline", "Job").objects.using(schema_editor.connection.alias)
    jobs.filter(kind="pipeline.refresh").delete()


class Migration(migrations.Migration):
    dependencies = [("pipeline", "0013_refresh_images")]

    operations = [migrations.RunPython(launch, discard)]
