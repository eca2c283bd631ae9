from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("evaluation", "0014_material_uploads")]

    operations = [
        migrations.AlterField(
            model_name="rater",
            name="recruited",
            field=models.CharField(
                choices=[
                    ("open", "Anyone with the link"),
                    ("invitation", "Personal invitation"),
                    ("prolific", "Prolific"),
                    ("connect", "CloudResearch Connect"),
                    ("admin", "Admin"),
                ],
                default="open",
                max_length=12,
            ),
        ),
    ]
