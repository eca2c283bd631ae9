from evaluation.models.jobs import Download, Rehearsal, VoteImport
from evaluation.models.labels import BoxConsensus, Label
from evaluation.models.material import Arm, Declined, Example, Item, Pick, StudyCategory, Task
from evaluation.models.raters import Assignment, Rater, Recruiting
from evaluation.models.studies import Event, Flag, Study

__all__ = [
    "Arm",
    "Assignment",
    "BoxConsensus",
    "Declined",
    "Download",
    "Event",
    "Example",
    "Flag",
    "Item",
    "Label",
    "Pick",
    "Rater",
    "Recruiting",
    "Rehearsal",
    "Study",
    "StudyCategory",
    "Task",
    "VoteImport",
]
