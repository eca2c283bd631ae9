import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("evaluation", "0004_fuller_credit"),
        ("pipeline", "0007_kept_out_and_versions"),
    ]

    operations = [
        migrations.AddField(
            model_name="studycategory",
            name="last_name",
            field=models.CharField(blank=True, max_length=200),
        ),
        migrations.CreateModel(
            name="Declined",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "category",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="declined",
                        to="pipeline.category",
                    ),
                ),
            ],
        ),
    ]
