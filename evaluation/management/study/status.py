"""Show how far a study has got, or open, pause or close it."""

from argparse import ArgumentParser
from typing import Any

from evaluation.crowd.prolific.standing import Standing
from evaluation.kinds import KINDS, KindMissing, kind_of
from evaluation.kinds.cleanup.pool.learning import set_targets
from evaluation.models import Listing
from evaluation.studies import fixed, lifecycle, progress
from evaluation.studies.create import find_study
from pipeline.management.base import Command, natural


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME")
    parser.add_argument(
        "change",
        nargs="?",
        choices=list(lifecycle.CHANGES),
        help="wind-down closes it too, but the pages in raters' hands still count",
    )
    parser.add_argument("--raters", type=natural, metavar="N", help="raise the raters per page")
    for target in ("precision", "recall"):
        text = f"change the {target} that a clean-up of a whole pool must prove"
        parser.add_argument(f"--{target}", type=float, metavar="SHARE", help=text)


def handle(command: Command, **options: Any) -> None:
    study = find_study(options["name"])
    if options["raters"] is not None:
        lifecycle.raise_quota(study, options["raters"])
    if options["precision"] is not None or options["recall"] is not None:
        set_targets(study, options["precision"], options["recall"])
    if options["change"] == "open" and fixed.practice_is_empty(study):
        command.say(fixed.EMPTY_PRACTICE)
    if options["change"]:
        lifecycle.CHANGES[options["change"]](study)
    if study.kind not in KINDS:
        command.say(str(KindMissing(study.kind)))
    standing_in_words = kind_of(study).standing(study)
    now = progress.progress_of(study)
    status = "closing" if study.is_closing else study.status
    wanted = "" if kind_of(study).on_demand else f" of {now.wanted}"
    command.stdout.write(
        f"{status}: {now.answered}{wanted} pages answered; raters: "
        f"{now.active} active, {now.finished} finished, {now.dropouts} dropped out, "
        f"{now.excluded} excluded"
    )
    for sentence in standing_in_words:
        command.stdout.write(sentence)
    if listing := Listing.published(study):
        standing = Standing(listing)
        command.say(
            f"On Prolific: {listing.get_status_display().lower()}, {listing.places_taken} of "
            f"{listing.places} places taken, {standing.approved} approved, {standing.to_approve} "
            f"waiting for you, {standing.shortfall} more needed. {standing.problem}".strip()
        )
    if study.next_quota:
        command.say(
            f"Reopening will raise the quota to {study.next_quota}. Its results will no longer be "
            "final, and any test of methods will be stricter for good."
        )
