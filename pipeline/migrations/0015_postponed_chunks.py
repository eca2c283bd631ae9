from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("pipeline", "0014_launch_refresh"),
    ]

    operations = [
        migrations.AddField(
            model_name="chunk",
            name="asked_by",
            field=models.TextField(blank=True, help_text="Who asked for it to be postponed."),
        ),
        migrations.AddField(
            model_name="chunk",
            name="not_before",
            field=models.DateTimeField(blank=True, help_text="It is postponed until.", null=True),
        ),
        migrations.AddField(
            model_name="requestslot",
            name="pauses",
            field=models.PositiveIntegerField(default=0, help_text="Since the site last answered."),
        ),
    ]
