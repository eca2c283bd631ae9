import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("pipeline", "0002_rate_limit_slots"),
    ]

    operations = [
        migrations.CreateModel(
            name="BoxImport",
            fields=[
                (
                    "job_ptr",
                    models.OneToOneField(
                        auto_created=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        parent_link=True,
                        primary_key=True,
                        serialize=False,
                        to="pipeline.job",
                    ),
                ),
                (
                    "token",
                    models.CharField(
                        help_text="Names its working files.", max_length=40, unique=True
                    ),
                ),
                ("file_name", models.TextField()),
                ("sha256", models.CharField(help_text="Of the file.", max_length=64)),
                (
                    "subject",
                    models.CharField(
                        choices=[("object", "Object"), ("sky", "Sky")],
                        help_text="Where the file does not say.",
                        max_length=8,
                    ),
                ),
                ("summary", models.TextField(blank=True)),
            ],
            options={
                "abstract": False,
            },
            bases=("pipeline.job",),
        ),
        migrations.CreateModel(
            name="PicksUpload",
            fields=[
                (
                    "job_ptr",
                    models.OneToOneField(
                        auto_created=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        parent_link=True,
                        primary_key=True,
                        serialize=False,
                        to="pipeline.job",
                    ),
                ),
                (
                    "token",
                    models.CharField(
                        help_text="Names its working files.", max_length=40, unique=True
                    ),
                ),
                ("file_name", models.TextField()),
                ("sha256", models.CharField(help_text="Of the file.", max_length=64)),
                (
                    "picks",
                    models.PositiveIntegerField(help_text="How many at the top of each list."),
                ),
                (
                    "summary",
                    models.JSONField(
                        blank=True, default=list, help_text="A sentence for each method."
                    ),
                ),
                ("runs", models.ManyToManyField(blank=True, related_name="+", to="pipeline.run")),
            ],
            options={
                "abstract": False,
            },
            bases=("pipeline.job",),
        ),
    ]
