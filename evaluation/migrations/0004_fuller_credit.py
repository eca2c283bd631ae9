from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("evaluation", "0003_picks_and_jobs"),
    ]

    operations = [
        migrations.AddField(
            model_name="item",
            name="attribution",
            field=models.TextField(blank=True, help_text="The line that its author asks for."),
        ),
        migrations.AddField(
            model_name="item",
            name="licence_url",
            field=models.TextField(blank=True),
        ),
    ]
