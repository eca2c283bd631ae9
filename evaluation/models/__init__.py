from evaluation.models.labels import Label, Outline
from evaluation.models.material import Arm, Entry, Example, Item, StudyCategory, Task
from evaluation.models.raters import Assignment, Rater
from evaluation.models.studies import Event, Flag, Recruiting, Study

__all__ = [
    "Arm",
    "Assignment",
    "Entry",
    "Event",
    "Example",
    "Flag",
    "Item",
    "Label",
    "Outline",
    "Rater",
    "Recruiting",
    "Study",
    "StudyCategory",
    "Task",
]
