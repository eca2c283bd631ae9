import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("pipeline", "0012_box_encodings")]

    operations = [
        migrations.CreateModel(
            name="Refresh",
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
            ],
            bases=("pipeline.job",),
        ),
    ]
