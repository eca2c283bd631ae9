import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("pipeline", "0006_fuller_credit"),
    ]

    operations = [
        migrations.AddField(
            model_name="run",
            name="merged_from",
            field=models.CharField(
                blank=True,
                help_text="Its old category, if the new one had such a run too.",
                max_length=200,
            ),
        ),
        migrations.AddField(
            model_name="layout",
            name="name",
            field=models.TextField(blank=True, help_text="The photo's, in an upload.", null=True),
        ),
        migrations.AddField(
            model_name="run",
            name="is_outdated",
            field=models.BooleanField(default=False, help_text="Older photos joined its pool."),
        ),
        migrations.AddField(
            model_name="run",
            name="is_uploaded",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="cluster",
            name="photo",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="pipeline.photo",
            ),
        ),
        migrations.AlterField(
            model_name="run",
            name="version",
            field=models.CharField(blank=True, help_text="Of the model or upload.", max_length=200),
        ),
        migrations.CreateModel(
            name="DeletedRun",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("method", models.CharField(max_length=100)),
                ("last_photo_id", models.BigIntegerField()),
                (
                    "category",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deleted_runs",
                        to="pipeline.category",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="KeptOut",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "reason",
                    models.CharField(
                        choices=[("deleted", "Deleted"), ("moved", "Moved"), ("erased", "Erased")],
                        max_length=8,
                    ),
                ),
                ("source", models.TextField()),
                ("url", models.TextField(blank=True)),
                ("sha256", models.CharField(blank=True, db_index=True, max_length=64)),
                ("fingerprint", models.BinaryField(default=b"")),
                ("width", models.PositiveIntegerField(default=0)),
                ("height", models.PositiveIntegerField(default=0)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "category",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="kept_out",
                        to="pipeline.category",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "kept out",
            },
        ),
    ]
