"""What the first release deleted stays out too. All that it noted is each deletion's title."""

import re
from typing import Any

from django.db import migrations
from django.db.models import Max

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
        if not named or not (category := categories.get(named["category"])):
            continue
        if deletion.target == "run":
            rows("pipeline.DeletedRun").create(
                category_id=category, method=named["method"], last_photo_id=last_photo_id
            )
        elif not photos.filter(category=category, source=named["source"]).exists():
            reason = "erased" if deletion.everywhere else "deleted"
            record = kept_out.create(reason=reason, category_id=category, source=named["source"])
            kept_out.filter(pk=record.pk).update(created=deletion.created)


class Migration(migrations.Migration):
    dependencies = [("iconic_site", "0002_moves")]

    operations = [migrations.RunPython(keep_them_out, migrations.RunPython.noop)]
