"""What the first release deleted stays out too. All that it noted is each deletion's title."""

import re
from typing import Any

from django.db import migrations
from django.db.models import F, Max

PHOTO = re.compile(r"the photo “(?P<source>.*)” of (?P<category>.*)", re.S)
RUN = re.compile(r"run \d+, (?P<method>\S+) on (?P<category>.*)")


def keep_them_out(apps: Any, schema_editor: Any) -> None:
    def rows(model: str) -> Any:
        return apps.get_model(model).objects.using(schema_editor.connection.alias)

    categories = dict(rows("pipeline.Category").values_list("name", "pk"))
    photos, kept_out = rows("pipeline.Photo"), rows("pipeline.KeptOut")
    last_photo_id = photos.aggregate(last=Max("pk"))["last"] or 0
    for deletion in rows("iconic_site.Deletion").filter(status="done"):
        named = PHOTO.fullmatch(deletion.title) or RUN.fullmatch(deletion.title)
        category = categories.get(named["category"]) if named else None
        if not named or not (category or deletion.everywhere):
            continue
        if deletion.target == "run":
            rows("pipeline.DeletedRun").create(
                category_id=category, method=named["method"], last_photo_id=last_photo_id
            )
        elif not photos.filter(category=category, source=named["source"]).exists():
            reason, scope = ("erased", None) if deletion.everywhere else ("deleted", category)
            record = kept_out.create(reason=reason, category_id=scope, source=named["source"])
            kept_out.filter(pk=record.pk).update(created=deletion.created)


def tie_lost_categories(apps: Any, schema_editor: Any) -> None:
    """A name that has no category now: its photos say where it went, or else it was deleted."""
    alias = schema_editor.connection.alias
    for job in apps.get_model("pipeline", "Import").objects.using(alias).filter(status="done"):
        for name, counts in job.counts.items():
            if name not in job.category_ids and counts.keys() != {"skipped"}:
                arrivals = job.arrivals.filter(category=name, state__in=["added", "repeated"])
                same = arrivals.filter(image__photos__source=F("source"))
                went_to = same.values_list("image__photos__category", flat=True).first()
                job.category_ids[name] = went_to or 0
        job.save(update_fields=["category_ids"])


class Migration(migrations.Migration):
    dependencies = [("iconic_site", "0002_moves")]

    operations = [
        migrations.RunPython(step, migrations.RunPython.noop)
        for step in (keep_them_out, tie_lost_categories)
    ]
