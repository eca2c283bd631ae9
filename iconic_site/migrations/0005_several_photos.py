from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("iconic_site", "0004_outliving_categories"),
    ]

    operations = [
        migrations.AddField(
            model_name="deletion",
            name="photo_ids",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AlterField(
            model_name="deletion",
            name="target",
            field=models.CharField(
                choices=[
                    ("category", "Category"),
                    ("run", "Run"),
                    ("photo", "Photo"),
                    ("photos", "Photos"),
                    ("image", "Image"),
                    ("keptout", "Kept Out"),
                ],
                max_length=8,
            ),
        ),
    ]
