import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("evaluation", "0002_kinds_own_their_answers"),
        ("pipeline", "0001_initial"),
    ]

    operations = [
        migrations.AlterModelOptions("boxconsensus", {"verbose_name_plural": "box consensus"}),
        migrations.AddField(
            model_name="study",
            name="maker",
            field=models.BigIntegerField(blank=True, editable=False, null=True),
        ),
        migrations.CreateModel(
            name="Download",
            fields=[
                (
                    "job_ptr",
                    models.OneToOneField(
                        auto_created=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        parent_link=True,
                        primary_key=True,
                        serialize=False,
                        to="pipeline.job",
                    ),
                ),
                (
                    "token",
                    models.CharField(
                        help_text="Names its working files.", max_length=40, unique=True
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("format", models.CharField(max_length=10)),
                (
                    "everyone",
                    models.BooleanField(default=False, help_text="Excluded raters count too."),
                ),
            ],
            options={
                "abstract": False,
            },
            bases=("pipeline.job",),
        ),
        migrations.CreateModel(
            name="Rehearsal",
            fields=[
                (
                    "job_ptr",
                    models.OneToOneField(
                        auto_created=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        parent_link=True,
                        primary_key=True,
                        serialize=False,
                        to="pipeline.job",
                    ),
                ),
            ],
            bases=("pipeline.job",),
        ),
        migrations.CreateModel(
            name="VoteImport",
            fields=[
                (
                    "job_ptr",
                    models.OneToOneField(
                        auto_created=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        parent_link=True,
                        primary_key=True,
                        serialize=False,
                        to="pipeline.job",
                    ),
                ),
                (
                    "token",
                    models.CharField(
                        help_text="Names its working files.", max_length=40, unique=True
                    ),
                ),
                ("name", models.CharField(help_text="Of the study.", max_length=200)),
                ("file_name", models.TextField()),
                ("author", models.CharField(blank=True, max_length=150)),
            ],
            options={
                "abstract": False,
            },
            bases=("pipeline.job",),
        ),
        migrations.AlterModelOptions(
            name="pick",
            options={},
        ),
        migrations.RemoveField(
            model_name="item",
            name="should_tick",
        ),
        migrations.AlterField(
            model_name="boxconsensus",
            name="item",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE,
                primary_key=True,
                related_name="consensus",
                serialize=False,
                to="evaluation.item",
            ),
        ),
        migrations.AlterField(
            model_name="pick",
            name="arm",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="picks",
                to="evaluation.arm",
            ),
        ),
        migrations.AlterField(
            model_name="pick",
            name="item",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="picks",
                to="evaluation.item",
            ),
        ),
        migrations.AddConstraint(
            model_name="pick",
            constraint=models.UniqueConstraint(
                fields=("arm", "item"), name="one_pick_per_arm_and_item"
            ),
        ),
        migrations.AddField(
            model_name="download",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="downloads",
                to="evaluation.study",
            ),
        ),
        migrations.AddField(
            model_name="rehearsal",
            name="original",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="rehearsals",
                to="evaluation.study",
            ),
        ),
        migrations.AddField(
            model_name="rehearsal",
            name="study",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="evaluation.study",
            ),
        ),
        migrations.AddField(
            model_name="voteimport",
            name="study",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="evaluation.study",
            ),
        ),
    ]
