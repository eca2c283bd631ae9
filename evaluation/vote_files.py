"""Reading a table of votes that were collected elsewhere."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from pipeline.errors import UserError
from pipeline.models.photos import ALL_CATEGORIES
from pipeline.sources.tables import Row, read_table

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
class VoteFile:
    """Names are numbered in the order in which they first appear."""

    categories: dict[str, int] = field(default_factory=dict)
    methods: dict[str, int] = field(default_factory=dict)
    raters: dict[str, int] = field(default_factory=dict)
    items: dict[tuple[int, str], int] = field(default_factory=dict)  # by category and name
    ranks: dict[tuple[int, int], int | None] = field(default_factory=dict)  # by method and item
    # By rater and category, then by item.
    votes: dict[tuple[int, int], dict[int, Vote]] = field(default_factory=lambda: defaultdict(dict))

    def add(self, row: Row, default_category: str) -> None:
        name = row.text("category") if "category" in row.table.columns else default_category
        if name == ALL_CATEGORIES:
            raise row.error(f"{name} stands for every category in results; use another name")
        category = numbered(self.categories, name, row, "category", MOST_CATEGORIES)
        rater = numbered(self.raters, row.text("rater"), row, "rater", MOST_VOTES)
        item = self.items.setdefault((category, row.text("image", 2000)), len(self.items))
        if label := row.get("method"):
            pick = numbered(self.methods, label, row, "method", MOST_METHODS), item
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
    table, votes = read_table(file, list(ALIASES), optional, ALIASES), VoteFile()
    for number, row in enumerate(table):
        if number == MOST_VOTES:
            raise UserError(f"{table.name} has more than {MOST_VOTES:,} rows; split it.")
        votes.add(row, default_category)
    if not votes.items:
        raise UserError(f"{table.name} has no votes below its header; add some rows.")
    return votes


def numbered(known: dict[str, int], name: str, row: Row, column: str, most: int) -> int:
    if name not in known:
        if len(name) > LONGEST_NAME:
            raise row.error(f"{column} is longer than {LONGEST_NAME} characters; shorten it")
        if len(known) == most:
            raise row.error(f"{column} has more than {most:,} different values; check that column")
        known[name] = len(known)
    return known[name]


def count(row: Row, column: str) -> int | None:
    if column not in row.table.columns or not row.get(column):
        return None
    if not 0 <= (number := row.integer(column)) < 2**31:
        raise row.error(f"{column} is {number}; count from 1, or leave it empty")
    return number
