"""Known answers take any kind's type, and a study's categories remember which they copy."""

from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def convert_known_answers(apps: Any, editor: Any) -> None:
    items = apps.get_model("evaluation.Item").objects.using(editor.connection.alias)
    for should_tick in (True, False):
        items.filter(should_tick=should_tick).update(known=int(should_tick))


def link_categories(apps: Any, editor: Any) -> None:
    """By the run that a study copied, which survives a rename; failing that, by name."""

    def rows(model: str) -> Any:
        return apps.get_model(model).objects.using(editor.connection.alias)

    by_name = dict(rows("pipeline.Category").values_list("name", "pk"))
    of_run = dict(rows("pipeline.Run").values_list("pk", "category"))
    by_run = {
        (arm.study_id, copied["category"]): of_run[copied["run"]]
        for arm in rows("evaluation.Arm")
        for copied in arm.provenance
        if copied["run"] in of_run
    }
    copies = list(rows("evaluation.StudyCategory").filter(study__imported=False))
    for copy in copies:
        copy.source_id = by_run.get((copy.study_id, copy.name), by_name.get(copy.name))
    rows("evaluation.StudyCategory").bulk_update(copies, ["source"], batch_size=500)


class Migration(migrations.Migration):
    dependencies = [("evaluation", "0001_initial"), ("pipeline", "0001_initial")]

    operations = [
        migrations.RemoveConstraint("entry", "one_entry_per_arm_and_item"),
        migrations.RenameModel("Entry", "Pick"),
        migrations.RenameModel("Outline", "BoxConsensus"),
        migrations.RenameField("item", "known", "should_tick"),
        migrations.AddField("item", "known", models.JSONField(blank=True, null=True)),
        migrations.AddField(
            "studycategory",
            "source",
            models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="pipeline.category",
            ),
        ),
        migrations.RunPython(convert_known_answers),
        migrations.RunPython(link_categories),
    ]
