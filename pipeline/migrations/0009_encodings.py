from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("pipeline", "0008_plain_names_and_uploads"),
    ]

    operations = [
        migrations.AddField(
            model_name="import",
            name="encoding",
            field=models.TextField(blank=True, help_text="Of text that is not Unicode."),
        ),
        migrations.AddField(
            model_name="import",
            name="undecoded",
            field=models.BinaryField(
                default=b"", help_text="A sample of the text that stopped it."
            ),
        ),
        migrations.AddField(
            model_name="picksupload",
            name="encoding",
            field=models.TextField(blank=True, help_text="Of text that is not Unicode."),
        ),
        migrations.AddField(
            model_name="picksupload",
            name="undecoded",
            field=models.BinaryField(
                default=b"", help_text="A sample of the text that stopped it."
            ),
        ),
    ]
