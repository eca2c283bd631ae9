import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("pipeline", "0016_outliving_categories"),
    ]

    operations = [
        migrations.CreateModel(
            name="Decision",
            fields=[
                (
                    "photo",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="decision",
                        serialize=False,
                        to="pipeline.photo",
                    ),
                ),
                ("place", models.PositiveIntegerField(help_text="On the shortlist, from 0.")),
                ("is_kept", models.BooleanField(default=False)),
                ("vetoed", models.DateTimeField(blank=True, null=True)),
            ],
        ),
        migrations.AddField(
            model_name="category",
            name="shortlist_size",
            field=models.PositiveSmallIntegerField(db_default=5, default=5, editable=False),
        ),
    ]
