"""A text that raters read, and a group of them."""

import re
from dataclasses import dataclass

PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
KEY = re.compile(r"\[([^\[\]]+)\]")


@dataclass(frozen=True)
class Text:
    """`{name}` stands for a value, or else for the text of that name. `[Enter]` is a key."""

    english: str
    note: str = ""  # for whoever translates or rewords it
    plural: str = ""  # for any `{count}` but 1
    in_scripts: bool = False

    @property
    def placeholders(self) -> set[str]:
        return set(PLACEHOLDER.findall(self.plural or self.english))

    @property
    def has_keys(self) -> bool:
        return "[" in self.english


class Group(dict[str, Text]):
    """Texts by name. Those that set the task are fixed when a study opens."""

    def __init__(self, title: str, /, *, sets_task: bool = False, **texts: Text) -> None:
        super().__init__(texts)
        self.title, self.sets_task = title, sets_task
