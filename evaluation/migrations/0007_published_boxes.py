import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("evaluation", "0006_encodings"),
        ("pipeline", "0011_labelled_boxes"),
    ]

    operations = [
        migrations.AddField(
            model_name="boxconsensus",
            name="published",
            field=models.OneToOneField(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="consensus",
                to="pipeline.box",
            ),
        ),
    ]
