from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("pipeline", "0019_uploads_called_named")]

    operations = [
        migrations.AddField(
            model_name="category",
            name="sort_key",
            field=models.BinaryField(db_default=b"", help_text="Of its name."),
        ),
        migrations.AlterModelOptions(
            name="category",
            options={"ordering": ["sort_key", "name"], "verbose_name_plural": "categories"},
        ),
        migrations.AddField(
            model_name="import",
            name="may_have_moved",
            field=models.BooleanField(
                db_default=False, default=False, help_text="Its files may be an earlier import's."
            ),
        ),
    ]
