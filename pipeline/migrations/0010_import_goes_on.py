from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("pipeline", "0009_encodings"),
    ]

    operations = [
        migrations.AddField(
            model_name="import",
            name="goes_on",
            field=models.BooleanField(
                default=False, help_text="It makes no deleted category again."
            ),
        ),
    ]
