from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("pipeline", "0021_fill_sort_keys")]

    operations = [
        migrations.AddField(
            model_name="category",
            name="is_deleted",
            field=models.BooleanField(
                db_default=False, default=False, editable=False, help_text="Its rows are yet to go."
            ),
        ),
        migrations.AddIndex(
            model_name="category",
            index=models.Index(
                condition=models.Q(is_deleted=True), fields=["id"], name="deleted_categories"
            ),
        ),
    ]
