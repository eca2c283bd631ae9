"""Open a study, and print the raters' link."""

import sys
from argparse import ArgumentParser
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

from evaluation.crowd.recruiting import entry_link
from evaluation.kinds import KINDS, MaterialFiles
from evaluation.kinds.cleanup.pool.preparing import download_needed
from evaluation.languages.offered import LANGUAGES
from evaluation.models import Preparing, Recruiting, Study
from evaluation.models.pools import takes_pools
from evaluation.models.studies import DEFAULT_KIND
from evaluation.studies import directions, fixed, lifecycle
from evaluation.studies.copying import copy_now
from evaluation.studies.options import (
    Options,
    create_from_files,
    create_from_options,
    create_from_picks,
    passed_over,
)
from evaluation.studies.preparation import see_prepared
from pipeline.errors import UserError
from pipeline.jobs.waiting import progress_bar
from pipeline.management.base import Command, add_encoding_argument, natural
from pipeline.models import Category
from pipeline.views.links import absolute
from pipeline.wording import listed


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("name", metavar="NAME")
    add("--category", action="append", metavar="C", help="default: all that have finished runs")
    add("--method", action="append", metavar="M", help="default: all that have finished runs")
    quotas = (f"{Study(**kind.defaults).quota} for {name}" for name, kind in KINDS.items())
    add("--raters", type=natural, metavar="N", help=f"for each photo; default: {', '.join(quotas)}")
    add("--pages", type=natural, metavar="N", help="most pages per rater; default: all")
    add("--recruiting", choices=Recruiting.values, help="where raters come from; default: open")
    add("--kind", choices=list(KINDS), default=DEFAULT_KIND, help=f"default: {DEFAULT_KIND}")
    add("--set", action="append", metavar="FIELD=VALUE", help="any other field of the study form")
    add("--draft", action="store_true", help="leave it unopened, to preview or rehearse")
    add(
        "--images",
        type=Path,
        metavar="SOURCE",
        help="for pairs and scales: a folder or zip of model/id.png, or a table prompt,model,file",
    )
    add("--prompts", type=Path, metavar="FILE", help="a table id,prompt; perhaps group, reference")
    add(
        "--question",
        action="append",
        metavar="TEXT",
        help="up to five: preference (the default), match, quality, closeness, "
        "your own text, or “name: text”",
    )
    add_encoding_argument(parser)


def handle(command: Command, **options: Any) -> None:
    asked = Options(
        categories=options["category"],
        methods=options["method"],
        raters=options["raters"],
        pages=options["pages"],
        recruiting=options["recruiting"],
        questions=options["question"],
        fields=list(map(read_pair, options["set"] or [])),
    )
    if options["prompts"] and not options["images"]:
        raise UserError("--prompts describes models' images; give those with --images.")
    given = asked.given(options["kind"], has_images=bool(options["images"]))
    study = create(options, given)
    if fixed.practice_is_empty(study):
        command.say(fixed.EMPTY_PRACTICE)
    if not options["draft"]:
        lifecycle.open_study(study)
    if takes_pools(study):
        prepare(command, study)
    if not options["draft"]:
        make_display_copies(command, study)
    command.say(summary(study))
    labels = [] if options["images"] else [arm.label for arm in study.arms.all()]
    for sentence in passed_over(labels, given):
        command.say(sentence)
    if study.recruiting == Recruiting.INVITATION:
        command.say(directions.way_in(study))
    for note in directions.notes(study):
        command.say(note)
    command.stdout.write(entry_link(study))


def make_display_copies(command: Command, study: Study) -> None:
    """The study is open by now, so Ctrl-C must not lose its link."""
    is_done = False
    with suppress(KeyboardInterrupt), progress_bar("Making display copies") as report:
        is_done = copy_now(study, report)
    if not is_done:
        command.say("The site's workers will make the remaining display copies.")


def prepare(command: Command, study: Study) -> None:
    """Wait for a whole pool's model. Its weights are downloaded only by consent."""
    if size := download_needed(Category.objects.filter(pk__in=study.categories.values("source"))):
        if study.options["download"]:
            command.say(f"Weights to download first, once: {size}.")
        elif sys.stdin.isatty() and input(f"Download {size}? [y/N] ").lower().startswith("y"):
            Preparing.objects.filter(study=study).update(may_download=True)
        else:
            command.say(
                f"Every photo will be labelled by eye, since the model needs a download of {size}. "
                "To allow it, add --set download=yes, or press the button on the Results page."
            )
    command.say("Preparing the photos. After Ctrl-C, the Results page can take that up again.")
    with suppress(KeyboardInterrupt):  # the study may be open, and its link is yet to be printed
        see_prepared(study)


def create(options: dict[str, Any], given: dict[str, Any]) -> Study:
    name, kind = options["name"], options["kind"]
    say = partial(tqdm.write, file=sys.stderr)  # through the bar, which a plain line would cut
    if not options["images"]:
        if not KINDS[kind].files_form:
            return create_from_options(name, kind, **given)
        return create_from_picks(name, kind, given, say)
    files = MaterialFiles(options["images"], options["prompts"], options["encoding"])
    with progress_bar("Reading images") as report:
        return create_from_files(name, kind, files, given, report, say)


def read_pair(pair: str) -> tuple[str, str]:
    name, equals, value = map(str.strip, pair.partition("="))
    if not equals:
        raise UserError(f"--set takes FIELD=VALUE, not “{pair}”.")
    return name, value


def summary(study: Study) -> str:
    arms = ", ".join(map(str, study.arms.all()))
    if study.categories.exclude(source=None).exists():
        material = {"Categories": listed(list(study.categories.all())), "Methods": arms}
    else:
        material = {"Prompts": f"{study.categories.count():,}", "Models": arms}
    lines = {
        **material,
        "Questions": ", ".join(one["name"] for one in study.options.get("questions", ())),
        "Language": (
            study.language != "en" and f"{LANGUAGES[study.language].name}, model-translated"
        ),
        KINDS[study.kind].quota_label: study.quota,
        "Manage it at": absolute(study.get_absolute_url()),
    }
    heading = f"{'Drafted' if study.is_draft else 'Opened'} “{study}”."
    return "\n".join([heading, *(f"{name}: {value}" for name, value in lines.items() if value)])
