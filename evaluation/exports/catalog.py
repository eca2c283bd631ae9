"""Everything that a study offers for download, by name and format."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from tempfile import TemporaryFile
from textwrap import wrap

from django.conf import settings

from evaluation.kinds import kind_of
from evaluation.models import Study
from evaluation.results import drawing, formats
from evaluation.results.loading import EVERYONE, Results
from evaluation.results.outputs import ROW_COST, SHEET_ROW_COST, Chart, File, Output, Table, never
from evaluation.results.split import Split
from evaluation.results.tables import PAGES, Rows
from pipeline.errors import UserError
from pipeline.tables import columns
from pipeline.tables.write import csv_file
from pipeline.tables.xlsx import LONGEST_CELL

LONGEST_WAIT = 2  # seconds
FOR_FRAMES = "jsonl"  # a format of tables that only the API offers
COMPRESSED = ("xlsx", "png", "zip")
CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "json": "application/json",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "svg": "image/svg+xml",
    "pdf": "application/pdf",
    "png": "image/png",
    "tex": "application/x-tex; charset=utf-8",
    "txt": "text/plain; charset=utf-8",
    "zip": "application/zip",
}


@dataclass(frozen=True)
class Export:
    """One file, which is written as it is read."""

    results: Results
    output: Output
    format: str
    is_saved: bool = True  # rather than printed

    @property
    def filename(self) -> str:
        return f"{self.output.name}.{self.format}"

    @property
    def content_type(self) -> str:
        if self.format == FOR_FRAMES:
            return columns.CONTENT_TYPE
        return CONTENT_TYPES.get(self.format, "application/octet-stream")

    @property
    def cost(self) -> float:
        return self.output.cost(self.results) if isinstance(self.output, File) else 0

    @property
    def is_large(self) -> bool:
        """Whether a page should have a job write it, rather than keep its visitor waiting."""
        return self.cost > LONGEST_WAIT

    @property
    def saved_as(self) -> str:
        """Its name among a user's other downloads."""
        counted = "-everyone" if self.results.everyone else ""
        divided = "-split" if self.results.split else ""
        return f"{self.results.study.name[:80]}{counted}{divided}-{self.filename}"

    def begin(self) -> Iterator[bytes]:
        """Write the first piece now, so that a refusal comes before anything is sent or opened."""
        if self.output not in (PAGES, COLUMNS):  # which need no answer to be readable
            if not isinstance(self.output, Chart):  # pages show those, and must not wait
                kind_of(self.results.study).catch_up(self.results.study)
            self.results.load_answers()
        pieces = iter(self)
        return chain([next(pieces, b"")], pieces)

    def __iter__(self) -> Iterator[bytes]:
        match self.output:
            case Table() if self.format == "csv":
                text = formats.as_csv(self.output, self.results)
                yield from csv_file(text) if self.is_saved else map(str.encode, text)
            case Table() if self.format == FOR_FRAMES:
                yield from map(str.encode, self.column_lines(self.output))
            case Table():
                yield from map(str.encode, formats.as_json(self.output, self.results))
            case Chart():
                yield drawing.render(self.output, self.results, self.format)
            case File():
                for piece in self.output.write(self.results):
                    yield piece.encode() if isinstance(piece, str) else piece

    def column_lines(self, table: Table) -> Iterator[str]:
        rows = formats.rows_of(table, self.results, ROW_COST)
        headings = formats.columns_of(table, self.results)
        return columns.column_lines(headings, rows, self.results.notices)


def outputs(study: Study) -> list[Output]:
    """The kind's own outputs, and those that every study has."""
    every = kind_of(study).outputs()
    own = (one for one in every if not isinstance(one, File) or one.offered(study))
    return [*own, PAGES, COLUMNS, DESCRIPTION, WORKBOOK, EVERYTHING]


def export(
    results: Results, name: str, format: str | None = None, split: Split | None = None
) -> Export:
    offered = {output.name: output for output in outputs(results.study)}
    if not (output := offered.get(name)):
        raise UserError(f"This study has no export “{name}”; choose from {', '.join(offered)}.")
    if format == "xlsx" and isinstance(output, Table):
        sheet = [output]
        output = File(name, format, "", lambda results: formats.as_workbook(sheet, results))
    if format == FOR_FRAMES and not isinstance(output, Table):
        names = [one.name for one in tables(results.study)]
        raise UserError(f"{name} is not a table; those are {', '.join(names)}.")
    if format and format not in (*output.formats, FOR_FRAMES):
        raise UserError(f"{name} does not come as {format}; choose {' or '.join(output.formats)}.")
    if split:
        names = [one.name for one in offered.values() if isinstance(one, File) and one.can_split]
        if name not in names:
            others = f"choose {' or '.join(names)}" if names else "nor can any export of this study"
            raise UserError(f"{name} cannot be split; {others}.")
        results.split = split
    return Export(results, output, format or output.formats[0])


def describe(results: Results) -> str:
    kind = kind_of(results.study)
    return f"{kind.circumstances(results)} {kind.describe(results)}".strip()


def tables(study: Study) -> list[Table]:
    return [output for output in outputs(study) if isinstance(output, Table)]


def column_rows(results: Results) -> Rows:
    for table in tables(results.study):
        for column, meaning in table.columns.items():
            yield table.name, column, meaning
        if results.everyone:
            yield table.name, formats.COUNTED, EVERYONE


def write_workbook(results: Results) -> Iterator[bytes]:
    cells = [[text] for text in wrap(describe(results), LONGEST_CELL, break_on_hyphens=False)]
    about = Table[Results]("description", "", {"description": ""}, lambda results: cells)
    sheets = [table for table in tables(results.study) if table.in_workbook]
    return formats.as_workbook([*sheets, about], results)


def workbook_cost(results: Results) -> float:
    return SHEET_ROW_COST * results.rough_row_count


def zip_cost(results: Results) -> float:
    files = (
        one for one in outputs(results.study) if isinstance(one, File) and one.zipped is not never
    )
    # Besides those, answers are listed in two tables of two formats each.
    return sum(file.cost(results) for file in files) + 4 * ROW_COST * results.rough_row_count


def write_zip(results: Results) -> Iterator[bytes]:
    from zipstream import ZIP_DEFLATED, ZipStream

    archive = ZipStream(compress_type=ZIP_DEFLATED)
    for output in outputs(results.study):
        if not isinstance(output, File) or output.zipped(results):
            for format in output.formats:
                file = Export(results, output, format)
                with whole_or_left_out(file) as (name, pieces):
                    archive.add(pieces, name, compress_level=int(format not in COMPRESSED))
                    yield from archive.all_files()
    yield from archive.footer()


@contextmanager
def whole_or_left_out(file: Export) -> Iterator[tuple[str, Iterator[bytes]]]:
    """A dataset is written out first, so that one bad photo does not cost the whole zip."""
    if file.format != "zip":
        yield file.filename, iter(file)
        return
    with TemporaryFile(dir=settings.DATA_DIR) as written:
        try:
            written.writelines(file)
        except UserError as error:
            notice = f"{file.filename} is left out. {error}"
            file.results.notices[notice] = None
            yield f"{file.output.name}-left-out.txt", iter([notice.encode()])
        else:
            written.seek(0)
            yield file.filename, iter(partial(written.read, 2**20), b"")


COLUMNS = Table(
    "columns",
    "What each column of each table means.",
    {"table": "The table's name.", "column": "The column's name.", "meaning": "What it holds."},
    column_rows,
)
DESCRIPTION = File[Results](
    "description",
    "txt",
    "A paragraph on the study as it was run.",
    lambda results: [describe(results), "\n"],
)
WORKBOOK = File(
    "workbook", "xlsx", "The tables in one Excel workbook.", write_workbook, cost=workbook_cost
)
EVERYTHING = File("all", "zip", "All of these in one zip.", write_zip, zipped=never, cost=zip_cost)
