"""Reading a table of votes that were collected elsewhere."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from evaluation.kinds.base import VoteSource
from pipeline.errors import UserError
from pipeline.names import ALL_CATEGORIES, Spellings, plain_name, storable
from pipeline.reporting import Report
from pipeline.tables.read import Row, Table, read_table
from pipeline.tables.slips import SlipCheck
from pipeline.wording import counted

ALIASES = {
    "rater": ["worker", "annotator", "participant"],
    "image": ["task", "item", "photo", "file"],
    "clicked": ["label", "vote"],
}
MOST_VOTES = 5_000_000
MOST_METHODS = 40
MOST_CATEGORIES = 5_000
LONGEST_NAME = 200


@dataclass(slots=True)
class Vote:
    clicked: bool
    position: int | None
    page: int
    table: Table
    line: int


@dataclass
class Names:
    """Numbers a column's names as they first appear. Spellings that differ by a slip are one."""

    column: str
    most: int
    longest: int = LONGEST_NAME
    spellings: Spellings = field(default_factory=Spellings)
    names: list[str] = field(default_factory=list)
    numbers: dict[str, int] = field(default_factory=dict)  # by every spelling met
    slips: SlipCheck | None = None

    def number(self, name: str, row: Row) -> int:
        if name not in self.numbers:
            if self.slips:
                self.slips.check(name, row)
            first = self.spellings.adopt(name)
            self.numbers[name] = self.numbers.get(first, len(self.names))
            if first == name:
                self.add(storable(name), row)
            elif name == plain_name(first):  # the same, without an odd space or accent
                self.names[self.numbers[name]] = name
        return self.numbers[name]

    def add(self, name: str, row: Row) -> None:
        if not 0 < len(name) <= self.longest:
            raise row.error(f"{self.column} needs a name of up to {self.longest} characters")
        if len(self.names) == self.most:
            raise row.error(f"{self.column} has over {self.most:,} different values; check them")
        self.names.append(name)


class VoteFile:
    def __init__(self, only_category: str) -> None:
        self.only_category = only_category  # empty if the rows name theirs
        self.notes: list[str] = []
        self.unnamed: Counter[int] = Counter()  # rows without a method, by item
        self.categories = Names("category", MOST_CATEGORIES, slips=SlipCheck("category"))
        self.methods = Names("method", MOST_METHODS, slips=SlipCheck("method"))
        self.raters = Names(
            "rater", MOST_VOTES, spellings=Spellings(key=plain_name), slips=SlipCheck("rater")
        )
        self.images = Names("image", MOST_VOTES, 2000, Spellings(key=plain_name))
        self.items: dict[tuple[int, int], int] = {}  # by category and image
        self.ranks: dict[tuple[int, int], int | None] = {}  # by method and item
        # By rater and category, then by item.
        self.votes: dict[tuple[int, int], dict[int, Vote]] = defaultdict(dict)

    def add(self, row: Row) -> None:
        name = self.only_category or row.text("category")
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
        else:
            self.unnamed[item] += 1
        position, page = count(row, "position"), count(row, "page") or 0
        vote = Vote(row.flag("clicked"), position, page, row.table, row.line)
        first = self.votes[rater, category].setdefault(item, vote)
        if first.clicked != vote.clicked:
            sheet = "" if first.table is row.table else f" of the sheet “{first.table.title}”"
            raise row.error(
                f"{row.get('rater')} voted the other way on {row.get('image')} on line "
                f"{first.line}{sheet}; keep one vote, or give different photos different names"
            )

    def notes_on_methods(self) -> Iterator[str]:
        """A vote is on a photo, so a row without a method counts for its photo's, if it has any."""
        picked = {item for _, item in self.ranks}
        if not picked:
            return
        taken = sum(rows for item, rows in self.unnamed.items() if item in picked)
        if lost := self.unnamed.total() - taken:
            yield f"It gives no method for {counted(lost, 'vote')}."
        if taken:
            votes = counted(taken, "vote")
            yield f"For {votes} without a method, other rows give the photo's, and that counts."


def read_votes(source: VoteSource, report: Report) -> VoteFile:
    """Read every row. A repeated vote counts once, as when two methods picked its photo."""
    optional = ["category", "method", "position", "page", "rank"]
    table = read_table(
        source.file, list(ALIASES), optional, ALIASES, source.name, encoding=source.encoding
    )
    votes = VoteFile("" if "category" in table.columns else source.category)
    for number, row in enumerate(table.reporting(report)):
        if number == MOST_VOTES:
            raise UserError(f"{table.name} has more than {MOST_VOTES:,} rows; split it.")
        votes.add(row)
    if not votes.items:
        raise UserError(f"{table.name} has no votes below its header; add some rows.")
    votes.notes = [*table.notes, *votes.notes_on_methods()]
    return votes


def count(row: Row, column: str) -> int | None:
    if column not in row.table.columns or not row.get(column):
        return None
    if not 0 <= (number := row.integer(column)) < 2**31:
        raise row.error(f"{column} is {number}; count from 1, or leave it empty")
    return number
