"""Reading a table of votes that were collected elsewhere."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from pipeline.errors import UserError
from pipeline.names import ALL_CATEGORIES, plain_name, storable
from pipeline.tables.read import Row, read_table

ALIASES = {
    "rater": ["worker", "annotator", "participant"],
    "image": ["task", "item", "photo", "file"],
    "clicked": ["label", "vote"],
}
MOST_VOTES = 5_000_000
MOST_METHODS = 40
MOST_CATEGORIES = 5_000
LONGEST_NAME = 200

Vote = tuple[bool, int | None, int, int]  # clicked, position, page and line


@dataclass
class Names:
    """Numbers a column's names as they first appear. Spellings that differ by a slip are one."""

    column: str
    most: int
    longest: int = LONGEST_NAME
    any_case: bool = False
    names: list[str] = field(default_factory=list)
    numbers: dict[str, int] = field(default_factory=dict)  # as typed, and in plain form

    def number(self, name: str, row: Row) -> int:
        if name not in self.numbers:
            plain = plain_name(name).casefold() if self.any_case else plain_name(name)
            self.numbers[name] = self.numbers.setdefault(plain, len(self.names))
            if self.numbers[name] == len(self.names):
                self.add(storable(name), row)
        return self.numbers[name]

    def add(self, name: str, row: Row) -> None:
        if not 0 < len(name) <= self.longest:
            raise row.error(f"{self.column} needs a name of up to {self.longest} characters")
        if len(self.names) == self.most:
            raise row.error(f"{self.column} has over {self.most:,} different values; check them")
        self.names.append(name)


class VoteFile:
    def __init__(self, default_category: str) -> None:
        self.default_category = default_category
        self.categories = Names("category", MOST_CATEGORIES, any_case=True)
        self.methods = Names("method", MOST_METHODS, any_case=True)
        self.raters = Names("rater", MOST_VOTES)
        self.images = Names("image", MOST_VOTES, longest=2000)
        self.items: dict[tuple[int, int], int] = {}  # by category and image
        self.ranks: dict[tuple[int, int], int | None] = {}  # by method and item
        # By rater and category, then by item.
        self.votes: dict[tuple[int, int], dict[int, Vote]] = defaultdict(dict)

    def add(self, row: Row) -> None:
        name = row.text("category") if "category" in row.table.columns else self.default_category
        if name == ALL_CATEGORIES:
            raise row.error(f"{name} stands for every category in results; use another name")
        category = self.categories.number(name, row)
        rater = self.raters.number(row.text("rater"), row)
        image = self.images.number(row.text("image"), row)
        item = self.items.setdefault((category, image), len(self.items))
        if label := row.get("method"):
            pick = self.methods.number(label, row), item
            if pick not in self.ranks:
                self.ranks[pick] = count(row, "rank") or None
        vote = (row.flag("clicked"), count(row, "position"), count(row, "page") or 0, row.line)
        clicked, *_, line = self.votes[rater, category].setdefault(item, vote)
        if clicked != vote[0]:
            raise row.error(
                f"{row.get('rater')} voted the other way on {row.get('image')} on line {line}; "
                "keep one vote, or give different photos different names"
            )


def read_votes(file: IO[bytes] | Path, default_category: str) -> VoteFile:
    """Read every row. A repeated vote counts once, as when two methods picked its photo."""
    optional = ["category", "method", "position", "page", "rank"]
    table, votes = read_table(file, list(ALIASES), optional, ALIASES), VoteFile(default_category)
    for number, row in enumerate(table):
        if number == MOST_VOTES:
            raise UserError(f"{table.name} has more than {MOST_VOTES:,} rows; split it.")
        votes.add(row)
    if not votes.items:
        raise UserError(f"{table.name} has no votes below its header; add some rows.")
    return votes


def count(row: Row, column: str) -> int | None:
    if column not in row.table.columns or not row.get(column):
        return None
    if not 0 <= (number := row.integer(column)) < 2**31:
        raise row.error(f"{column} is {number}; count from 1, or leave it empty")
    return number
