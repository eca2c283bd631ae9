"""A table of the photos that belong, for simulated raters to go by."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from evaluation.models import Study, StudyCategory
from pipeline.errors import UserError
from pipeline.names import Spellings, path_key
from pipeline.sources.files.picks import ALIASES
from pipeline.tables.read import Row, read_table
from pipeline.wording import counted, listed

MOST_ERROR = 0.5


@dataclass(frozen=True)
class Truth:
    name: str  # of its file
    photos: set[tuple[str, str]]  # each by its category and its name in the study
    error: float  # the share of votes that are wrong
    notes: list[str]  # on what was read, for its user

    def items_of(self, study: Study) -> set[int]:
        rows = study.items.values_list("pk", "category__name", "name").iterator(10_000)
        return {item for item, category, name in rows if (category, name) in self.photos}

    def as_json(self) -> list[Any]:
        return [self.name, sorted(map(list, self.photos)), self.error, self.notes]

    @classmethod
    def from_json(cls, stored: list[Any]) -> "Truth":
        name, photos, error, notes = stored
        return cls(name, set(map(tuple, photos)), error, notes)


def file_name(path: str) -> str:
    return path_key(path).rpartition("/")[2]


def meant_by(row: Row, names: list[str]) -> str | None:
    """Which of these namesakes it lists. Either path may have more leading folders."""
    if (given := row.text("file")) in names:
        return given
    path, keys = f"/{path_key(given)}", {name: f"/{path_key(name)}" for name in names}
    endings = [name for name in names if path.endswith(keys[name])]
    longest = max((len(keys[name]) for name in endings), default=0)
    found = [name for name in endings if len(keys[name]) == longest]
    if longest < len(path):  # unless it is whole, a longer name that ends with it fits better
        found = [name for name in names if keys[name].endswith(path)] or found
    if found[1:]:
        raise row.error(f"several photos are called “{given[:100]}”; give its folder too")
    return found[0] if found else None


def photos_listed(category: StudyCategory, rows: list[Row]) -> list[str | None]:
    namesakes: dict[str, list[str]] = {file_name(row.text("file")): [] for row in rows}
    for name in category.items.values_list("name", flat=True).iterator(10_000):
        namesakes.get(file_name(name), []).append(name)
    return [meant_by(row, namesakes[file_name(row.text("file"))]) for row in rows]


def read_truth(
    study: Study, file: Path | IO[bytes], error: float = 0, encoding: str = "", called: str = ""
) -> Truth:
    """Rows of other categories are passed over. A category may go by its old name or its new."""
    if not 0 <= error < MOST_ERROR:
        raise UserError(f"Give the error as a share from 0 to below {MOST_ERROR}, such as 0.1.")
    if isinstance(file, Path) and not file.is_file():
        raise UserError(f"There is no file {file}; give a table of category,file.")
    own = list(study.categories.select_related("source"))
    categories = {one.source.name: one for one in own if one.source} | {c.name: c for c in own}
    spellings, others = Spellings(categories), Counter[str]()
    table = read_table(file, ("category", "file"), aliases=ALIASES, name=called, encoding=encoding)
    rows: dict[StudyCategory, list[Row]] = defaultdict(list)
    for row in table:
        if name := spellings.find(row.text("category")):
            rows[categories[name]].append(row)
        else:
            others[row.text("category")] += 1
    if not rows:
        raise UserError(
            f"{table.name} has no row for {listed([f'“{one}”' for one in own])}; "
            f"it has {listed([f'“{name[:40]}”' for name in others]) or 'no rows'}."
        )
    photos, notes = set(), table.remarks
    for category in own:
        names = photos_listed(category, rows[category])
        found = {(category.name, name) for name in names if name}
        strays = [
            row.text("file") for row, name in zip(rows[category], names, strict=True) if not name
        ]
        if strays and not found:
            raise UserError(
                f"{table.name} lists no photo that the study has in “{category}”: it has names "
                f"like “{strays[0][:100]}”, and the study like “{category.items.first()}”."
            )
        notes.append(f"{table.name} lists {counted(len(found), 'photo')} of “{category}”.")
        if strays:
            rest = counted(len(strays), "other row", " names,s name")
            notes.append(f"{rest} no photo of the study, such as “{strays[0][:100]}”.")
        photos |= found
    if others:
        names_given = listed([f"“{name[:40]}”" for name in others])
        notes.append(f"Passed over {counted(others.total(), 'row')} of {names_given}.")
    return Truth(table.name, photos, error, notes)
