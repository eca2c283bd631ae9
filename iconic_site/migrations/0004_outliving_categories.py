from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("iconic_site", "0003_earlier_deletions"),
    ]

    operations = [
        migrations.AlterField(
            model_name="deletion",
            name="target",
            field=models.CharField(
                choices=[
                    ("category", "Category"),
                    ("run", "Run"),
                    ("photo", "Photo"),
                    ("image", "Image"),
                    ("keptout", "Kept Out"),
                ],
                max_length=8,
            ),
        ),
    ]
