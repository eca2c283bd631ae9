"""What the readers of one source's archives and tables share."""

from dataclasses import dataclass, field

from pipeline.sources.entries import Place
from pipeline.tables.read import Row
from pipeline.wording import listed

MOST_NOTES = 30


@dataclass
class Reading:
    encoding: str = ""  # of names and tables that are not Unicode
    notes: list[str] = field(default_factory=list)  # sentences on what was read
    passed_over: dict[str, list[str]] = field(default_factory=dict)  # files, by the reason
    namesakes: set[Place] = field(default_factory=set)  # files whose name another one had too

    def pass_over(self, name: str, reason: str) -> None:
        self.passed_over.setdefault(reason, []).append(name)

    def require_one(self, place: Place | None, row: Row) -> None:
        """A table cannot say which of two namesakes it means."""
        if place in self.namesakes:
            raise row.error(f"more than one file is called “{row.get('file')}”; rename the others")

    def report(self) -> list[str]:
        notes = self.notes[:MOST_NOTES]
        if rest := self.notes[MOST_NOTES:]:
            # What was left out matters more than what went well.
            notes += [note for note in rest if note.startswith("Passed over")][:MOST_NOTES]
        if more := len(self.notes) - len(notes):
            notes.append(f"… and {more:,} more notes like these.")
        for reason, names in self.passed_over.items():
            notes.append(f"Passed over {listed(names)}: {reason}.")
        return notes
