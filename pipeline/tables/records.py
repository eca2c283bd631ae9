"""A table's file as sheets, from delimited text or an Excel workbook."""

import csv
import io
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple

from pipeline.errors import UserError
from pipeline.tables import encodings
from pipeline.tables.sheets import MAX_BYTES, NotATable, Records, Sheet, UnclosedQuote, at_line

# Tab comes first so that a one-column table keeps the commas in its cells.
DELIMITERS = "\t,;|"
OPENING = 4096


class Contents(NamedTuple):
    sheets: list[Sheet]
    # Text that cannot be decoded still shows its headings, which tell whether it is wanted at all.
    fault: UserError | None = None
    note: str = ""
    is_binary: bool = False


def contents(file: IO[bytes] | Path, name: str, encoding: str) -> Contents:
    data = _read(file, name)
    if data.startswith(b"PK\x03\x04"):
        from pipeline.tables.workbooks import sheets_of

        return Contents(sheets_of(data, name))
    fault, note = None, ""
    try:
        text = encodings.decode(data, encoding)
    except UnicodeDecodeError as error:
        fault = undecodable(data, error, name, encoding)
        text = encodings.decode(data, errors="replace")
    if "\0" in text.partition("\n")[0]:  # as in UTF-16 without its mark
        fault = encodings.NotUnicode(f"Line 1 of {name}", encodings.sample_of(data), encoding)
    if encoding and not text.isascii():
        note = encodings.note_on(name, text, encoding)
    # Files joined end to end keep their marks. Bytes take a quarter of the room of a StringIO.
    data = text.replace("\ufeff", "").encode(errors="replace")
    lines = data.count(b"\n") + 1
    sheets = [Sheet(_records(data, each, name), lines, delimiter=each) for each in DELIMITERS]
    return Contents(sheets, fault, note, is_binary="\0" in text[:OPENING])


def undecodable(data: bytes, error: UnicodeDecodeError, name: str, encoding: str) -> UserError:
    mark = len(data) - len(error.object)  # which the decoder is not given
    sound = data[: mark + error.start]
    before = encodings.decode(sound, encoding, "replace")
    line = 1 + before.count("\n") + before.count("\r") - before.count("\r\n")
    if mark:
        cause = "it is not the Unicode that the file is marked as; correct it and save it as UTF-8"
        return UserError(at_line(name, line, cause))
    start = max(sound.rfind(b"\n"), sound.rfind(b"\r")) + 1
    return encodings.NotUnicode(
        f"Line {line} of {name}", encodings.sample_of(data[start:]), encoding
    )


def _read(file: IO[bytes] | Path, name: str) -> bytes:
    try:
        if isinstance(file, Path):
            with file.open("rb") as opened:
                return _read(opened, name)
        if file.seek(0, io.SEEK_END) > MAX_BYTES:
            raise NotATable(f"{name} is larger than {MAX_BYTES // 10**6} MB; split it.")
        file.seek(0)
        return file.read()
    except OSError as error:
        raise UserError(f"Cannot read {name} ({error.strerror}); check its path.") from error


def _records(data: bytes, delimiter: str, name: str) -> Records:
    text = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
    # The added blank line comes back as an empty record unless an open quote swallows it.
    reader = csv.reader(chain(text, ["\n"]), delimiter=delimiter, skipinitialspace=True)
    start, end = 0, 0
    cells: list[str] = []
    try:
        for cells in reader:
            start, end = end + 1, reader.line_num
            yield start, cells
    except csv.Error:
        start, cells = end + 1, [""]
    if cells:
        raise UnclosedQuote(at_line(name, start, "a quotation mark is never closed; close it"))
