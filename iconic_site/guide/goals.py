"""The four things that people come to do, in their words."""

from typing import NamedTuple


class Goal(NamedTuple):
    name: str
    title: str
    summary: str
    command: str  # that does it all from a terminal
    kinds: tuple[str, ...] = ()  # of the studies that serve it, the usual one first

    @property
    def picture(self) -> str:
        return f"iconic/goals/{self.name}.svg"


FIND = Goal(
    "find",
    "Find the best photos",
    "From a noisy pile, get the few that show each subject best.",
    "iconic start photos/",
)
JUDGE = Goal(
    "judge",
    "Judge methods blind",
    "Learn which method picks better photos, from people who cannot tell whose is whose.",
    "iconic judge picks/",
    ("rating", "ranking"),
)
COMPARE = Goal(
    "compare",
    "Compare image models",
    "Have people weigh your models’ images, and get a leaderboard with intervals.",
    "iconic compare outputs/",
    ("pairs", "scales"),
)
LABEL = Goal(
    "label",
    "Label a dataset",
    "Tick what belongs or draw boxes, alone or with a crowd, and download the dataset.",
    "iconic label photos/",
    ("cleanup", "boxes"),
)
GOALS = {goal.name: goal for goal in (FIND, JUDGE, COMPARE, LABEL)}


def goal_of(kind_name: str) -> Goal:
    """A kind that none lists is offered beside the usual one."""
    return next((goal for goal in GOALS.values() if kind_name in goal.kinds), JUDGE)
