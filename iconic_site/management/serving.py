"""What the commands share that do one of the guide's goals, and then serve."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.urls import reverse

from evaluation.models import Study
from evaluation.studies import directions
from evaluation.studies.lifecycle import open_study
from iconic_site.accounts.links import admin_login_link
from iconic_site.guide.goals import Goal, goal_of
from iconic_site.management.serving_options import add_serving_arguments, serving_as_asked
from pipeline.errors import UserError
from pipeline.imports import report
from pipeline.jobs.supervisor import Supervisor
from pipeline.jobs.waiting import wait
from pipeline.management import base
from pipeline.models import Import
from pipeline.names import plain_name
from pipeline.views.links import absolute
from pipeline.wording import listed


class ServingCommand(base.Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        base.add_encoding_argument(parser)
        add_serving_arguments(parser)

    def give_login(self, page: str = "") -> None:
        self.announce(f"Admin login (works once): {admin_login_link(page)}")

    def give_directions(self, study: Study) -> None:
        self.announce(directions.way_in(study))
        for note in directions.notes(study):
            self.say(note)

    def see_added(self, job: Import, supervisor: Supervisor) -> None:
        wait([job], supervisor)
        self.say("\n".join(report.summary(job)))
        if not job.goes_on:
            report.require_photos(job)


class StudyCommand(ServingCommand):
    """Opens a study of some files. Started again, it goes on with that study."""

    goal: Goal
    subject: str  # of a study that was given no name

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--name", help=f"of the study (default: “{self.subject} in SOURCE”)")
        super().add_arguments(parser)

    def create(self, name: str, options: dict[str, Any]) -> Study:
        raise NotImplementedError

    def handle(self, *args: Any, **options: Any) -> None:
        with serving_as_asked(options) as supervisor:
            study = self.study_of(options["source"], options)
            self.give_login(study.get_absolute_url())
            self.give_directions(study)
            results = absolute(reverse("evaluation:results", args=[study.pk]))
            self.say(f"Results, as the votes come in: {results}\nCtrl-C stops everything.")
            supervisor.tend_forever()

    def study_of(self, source: Path, options: dict[str, Any]) -> Study:
        # With its parent, since every experiment's folder may be called “outputs”.
        place = Path(*source.resolve().parts[-2:]).as_posix()[-150:]
        name = plain_name(options["name"] or f"{self.subject} in {place}")
        if not (study := Study.objects.filter(name=name).first()):
            open_study(study := self.create(name, options))
            self.say(f"Opened “{study}”, of {listed(list(study.arms.all()))}.")
        elif goal_of(study.kind) != self.goal or study.simulated or study.imported:
            raise UserError(f"“{name}” is a study of another sort; choose another --name.")
        else:
            self.say(
                f"Going on with “{name}” as it was made; {source} was not read again. "
                "For a new study, with today's files and options, give another --name."
            )
        return study
