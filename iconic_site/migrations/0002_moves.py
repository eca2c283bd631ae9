import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("iconic_site", "0001_initial"),
        ("pipeline", "0007_kept_out_and_versions"),
    ]

    operations = [
        migrations.CreateModel(
            name="Move",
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
                ("source_id", models.BigIntegerField()),
                ("target_id", models.BigIntegerField()),
                ("whole", models.BooleanField(default=False)),
                ("photo_ids", models.JSONField(blank=True, default=list)),
                ("title", models.TextField()),
                ("outcome", models.TextField(blank=True)),
            ],
            bases=("pipeline.job",),
        ),
        migrations.AlterField(
            model_name="deletion",
            name="target",
            field=models.CharField(
                choices=[
                    ("category", "Category"),
                    ("run", "Run"),
                    ("photo", "Photo"),
                    ("image", "Image"),
                ],
                max_length=8,
            ),
        ),
    ]
