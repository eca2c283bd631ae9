from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("evaluation", "0008_label_stored_boxes"),
    ]

    operations = [
        migrations.AddField(
            model_name="assignment",
            name="after_close",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="study",
            name="closed_early",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="study",
            name="extensions",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="study",
            name="next_quota",
            field=models.PositiveIntegerField(blank=True, null=True),
        ),
    ]
