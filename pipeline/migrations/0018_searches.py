import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("pipeline", "0017_shortlists"),
    ]

    operations = [
        migrations.CreateModel(
            name="Looking",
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
                    "category_id",
                    models.BigIntegerField(
                        blank=True, help_text="Blank for every pool.", null=True
                    ),
                ),
                (
                    "version",
                    models.CharField(
                        help_text="Of deep's model, which makes glances.", max_length=64
                    ),
                ),
                ("title", models.TextField()),
                (
                    "glance_only",
                    models.BooleanField(default=False, help_text="Enough for “more like this”."),
                ),
                (
                    "image_id",
                    models.BigIntegerField(blank=True, help_text="Also, if in no pool.", null=True),
                ),
                ("page", models.TextField(blank=True, help_text="The search that asked for it.")),
            ],
            options={
                "abstract": False,
            },
            bases=("pipeline.job",),
        ),
        migrations.CreateModel(
            name="Saving",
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
                    "category_id",
                    models.BigIntegerField(
                        blank=True, help_text="Blank for every pool.", null=True
                    ),
                ),
                (
                    "version",
                    models.CharField(
                        help_text="Of deep's model, which makes glances.", max_length=64
                    ),
                ),
                ("title", models.TextField()),
                ("wanted", models.JSONField(help_text="The fields of each `Wanted`.")),
                ("looks_first", models.BooleanField(default=False)),
                (
                    "outcomes",
                    models.JSONField(blank=True, default=list, help_text="Each `Outcome` so far."),
                ),
            ],
            options={
                "abstract": False,
            },
            bases=("pipeline.job",),
        ),
    ]
