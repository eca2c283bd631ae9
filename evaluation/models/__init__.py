from evaluation.models.jobs import Copying, Download, Rehearsal, StudyCreation, VoteImport
from evaluation.models.joins import Join
from evaluation.models.labels import BoxConsensus, Label
from evaluation.models.material import Arm, Declined, Example, Item, Pick, StudyCategory, Task
from evaluation.models.pools import Audit, Guesses, Learning, Pool, Preparing
from evaluation.models.prolific import BonusBatch, Exit, Listing, Polling
from evaluation.models.raters import Assignment, Rater, Recruiting, Submitted
from evaluation.models.splits import SplitRecord
from evaluation.models.studies import Event, Flag, Study
from evaluation.models.uploads import FileFreeing, MaterialUpload

__all__ = [
    "Arm",
    "Assignment",
    "Audit",
    "BonusBatch",
    "BoxConsensus",
    "Copying",
    "Declined",
    "Download",
    "Event",
    "Example",
    "Exit",
    "FileFreeing",
    "Flag",
    "Guesses",
    "Item",
    "Join",
    "Label",
    "Learning",
    "Listing",
    "MaterialUpload",
    "Pick",
    "Polling",
    "Pool",
    "Preparing",
    "Rater",
    "Recruiting",
    "Rehearsal",
    "SplitRecord",
    "Study",
    "StudyCategory",
    "StudyCreation",
    "Submitted",
    "Task",
    "VoteImport",
]
