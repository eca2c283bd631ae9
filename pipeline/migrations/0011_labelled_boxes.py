"""A photo may have many boxes, each with a label. A migration of `evaluation` fills those in."""

from typing import Any

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


def keep_one_box_each(apps: Any, editor: Any) -> None:
    """Going back, an image has room only for its latest box of each subject."""
    boxes = apps.get_model("pipeline.Box").objects.using(editor.connection.alias)
    boxes.filter(models.Q(x0=None) | models.Q(box_import__undone=True)).delete()
    rivals = boxes.filter(image=models.OuterRef("image"), subject=models.OuterRef("subject"))
    boxes.exclude(pk=models.Subquery(rivals.order_by("-dated", "-pk").values("pk")[:1])).delete()
    boxes.exclude(origin="imported").update(origin="drawn")


class Migration(migrations.Migration):
    dependencies = [
        ("pipeline", "0010_import_goes_on"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="box",
            name="one_box_each",
        ),
        migrations.AddField(
            model_name="box",
            name="box_import",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="boxes",
                to="pipeline.boximport",
            ),
        ),
        migrations.AddField(
            model_name="box",
            name="category",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="boxes",
                to="pipeline.category",
            ),
        ),
        migrations.AddField(
            model_name="box",
            name="dated",
            field=models.DateTimeField(
                default=django.utils.timezone.now,
                help_text="When it was imported or decided, or its study was made.",
            ),
        ),
        migrations.AddField(
            model_name="box",
            name="label",
            field=models.TextField(
                blank=True,
                help_text="The `name_key` of what is in it, for when it has no category.",
            ),
        ),
        migrations.AddField(
            model_name="box",
            name="study_name",
            field=models.TextField(
                blank=True, db_default="", help_text="The box outlasts its study."
            ),
        ),
        migrations.AddField(
            model_name="boximport",
            name="labels",
            field=models.TextField(blank=True, help_text="Lines of LABEL=CATEGORY."),
        ),
        migrations.AddField(
            model_name="boximport",
            name="undone",
            field=models.BooleanField(
                default=False, help_text="Its boxes are kept, but do not count."
            ),
        ),
        migrations.AlterField(
            model_name="box",
            name="origin",
            field=models.CharField(
                choices=[
                    ("imported", "Imported"),
                    ("drawn", "Drawn by raters"),
                    ("lone", "Drawn by one rater"),
                    ("decided", "Decided by an admin"),
                ],
                max_length=8,
            ),
        ),
        migrations.AlterField(
            model_name="box",
            name="x0",
            field=models.FloatField(blank=True, null=True),
        ),
        migrations.AlterField(
            model_name="box",
            name="x1",
            field=models.FloatField(blank=True, null=True),
        ),
        migrations.AlterField(
            model_name="box",
            name="y0",
            field=models.FloatField(blank=True, null=True),
        ),
        migrations.AlterField(
            model_name="box",
            name="y1",
            field=models.FloatField(blank=True, null=True),
        ),
        migrations.RunPython(migrations.RunPython.noop, keep_one_box_each),
    ]
