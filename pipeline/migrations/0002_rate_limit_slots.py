from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("pipeline", "0001_initial")]

    operations = [
        migrations.RemoveConstraint("lane", "one_lane_each"),
        migrations.RenameModel("Lane", "RequestSlot"),
        migrations.AddConstraint(
            "requestslot",
            models.UniqueConstraint(fields=("site", "number"), name="one_request_slot_per_number"),
        ),
    ]
