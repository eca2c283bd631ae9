from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("pipeline", "0011_labelled_boxes"),
    ]

    operations = [
        migrations.AddField(
            model_name="boximport",
            name="encoding",
            field=models.TextField(blank=True, help_text="Of text that is not Unicode."),
        ),
        migrations.AddField(
            model_name="boximport",
            name="undecoded",
            field=models.BinaryField(
                default=b"", help_text="A sample of the text that stopped it."
            ),
        ),
    ]
