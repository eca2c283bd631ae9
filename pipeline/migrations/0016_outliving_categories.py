import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("pipeline", "0015_postponed_chunks"),
    ]

    operations = [
        migrations.AddField(
            model_name="keptout",
            name="waits_for",
            field=models.TextField(
                blank=True,
                db_index=True,
                help_text="The `name_key` of its category, once that is deleted.",
            ),
        ),
        migrations.AddField(
            model_name="picksupload",
            name="category_ids",
            field=models.JSONField(blank=True, default=dict, help_text="By name, at launch."),
        ),
        migrations.AlterField(
            model_name="keptout",
            name="category",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="kept_out",
                to="pipeline.category",
            ),
        ),
    ]
