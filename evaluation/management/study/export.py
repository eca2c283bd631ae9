"""Write one of a study's tables or charts, or a zip of them all."""

from argparse import ArgumentParser
from dataclasses import replace
from typing import Any

from evaluation.exports.catalog import CONTENT_TYPES, Export, export, outputs
from evaluation.kinds import kind_of
from evaluation.results.split import Split, split_of_options
from evaluation.studies.create import find_study
from pipeline.errors import UserError
from pipeline.management.base import Command, output_file

BINARY = ("xlsx", "pdf", "png", "zip")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("name", metavar="NAME")
    add(
        "table",
        metavar="TABLE",
        nargs="?",
        help="votes, scores, comparisons, labels, chart, latex, workbook, all and more; "
        "leave it out for the study's list",
    )
    add("--format", choices=CONTENT_TYPES, help="default: by FILE's extension, else CSV for tables")
    add("-o", "--output", metavar="FILE", type=output_file, help="default: standard output")
    add("--everyone", action="store_true", help="count excluded and replaced raters too")
    add(
        "--split",
        metavar="SHARES",
        nargs="?",
        const=Split().written,
        help=f"divide a dataset into train, validation and test; default shares: {Split().written}",
    )
    add("--seed", metavar="N", help="of the split; default: 0")


def handle(command: Command, **options: Any) -> None:
    study, path = find_study(options["name"]), options["output"]
    split = split_of_options(options["split"], options["seed"])
    if not options["table"]:
        if path:
            names = ", ".join(output.name for output in outputs(study))
            raise UserError(f"Say what to write to {path}, after the study's name: {names}.")
        width = max(len(output.name) for output in outputs(study))
        for output in outputs(study):
            formats = " ".join(output.formats)
            command.stdout.write(f"{output.name:{width}} {formats:12} {output.summary}")
        return
    extension = path.suffix[1:].lower() if path else ""
    format = options["format"] or (extension if extension in CONTENT_TYPES else None)
    results = kind_of(study).results(study, everyone=options["everyone"])
    file = export(results, options["table"], format, split)
    if path:
        pieces = file.begin()
        try:
            with path.open("wb") as opened:
                opened.writelines(pieces)
        except BaseException:
            if path.is_file():  # half a file must not pass for the whole
                path.unlink()
            raise
    else:
        show(command, replace(file, is_saved=False))
    for notice in results.notices:
        command.say(notice)


def show(command: Command, file: Export) -> None:
    if file.format in BINARY and command.stdout.isatty():
        raise UserError(f"{file.filename} is not text; add `-o {file.filename}` to save it.")
    if stream := getattr(command.stdout, "buffer", None):
        stream.writelines(file.begin())
    else:  # a caller in Python, collecting text
        command.stdout.write(b"".join(file.begin()).decode(), ending="")
