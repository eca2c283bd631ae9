from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("pipeline", "0005_import_category_ids"),
    ]

    operations = [
        migrations.AddField(
            model_name="arrival",
            name="attribution",
            field=models.TextField(blank=True, help_text="The line that its author asks for."),
        ),
        migrations.AddField(
            model_name="arrival",
            name="licence_url",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="import",
            name="contact",
            field=models.TextField(blank=True, help_text="The operator's, for the service."),
        ),
        migrations.AddField(
            model_name="import",
            name="notes",
            field=models.JSONField(blank=True, default=list, help_text="Sentences for its report."),
        ),
        migrations.AddField(
            model_name="photo",
            name="attribution",
            field=models.TextField(blank=True, help_text="The line that its author asks for."),
        ),
        migrations.AddField(
            model_name="photo",
            name="licence_url",
            field=models.TextField(blank=True),
        ),
    ]
