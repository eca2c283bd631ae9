"""What a kind of study supplies. Raters, links, leases, checks and receipts are common to all."""

import random
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Generic, Protocol, TypeVar, cast

from django import forms
from django.http import HttpRequest, HttpResponse, QueryDict
from django.urls import URLPattern
from numpy.random import Generator

from evaluation.kinds import tasks
from evaluation.kinds.lessons import Lesson
from evaluation.models import Assignment, Item, Rater, Study, Task
from evaluation.results import Output, Results
from evaluation.results.description import circumstances
from evaluation.results.findings import Verdict
from pipeline.errors import UserError
from pipeline.models import Job
from pipeline.reporting import Report
from pipeline.tables.layouts import Layout

C = TypeVar("C")  # the choices that make a study of the kind
A = TypeVar("A")  # its answer about one photo, as JSON
R = TypeVar("R", bound=Results)  # its answers, loaded for analysis


class NeedsConfirming(UserError):
    """The answer might be a slip, so the rater is asked about it on a page of its own."""

    template: str


@dataclass(frozen=True)
class BuiltInExample:
    """A drawing of a house, for the instructions or the practice page."""

    name: str  # of a file in static/iconic/drawings/, without ".svg"
    good: bool
    caption: str  # the name of a text


@dataclass(frozen=True)
class KnownAnswer(Generic[A]):
    """An answer that an admin can say a careful rater would give."""

    name: str
    value: A


@dataclass(frozen=True)
class VoteSource:
    """A table of answers that were collected elsewhere."""

    file: IO[bytes] | Path
    name: str  # what errors call it
    category: str  # of every row, if it has no such column
    encoding: str = ""  # of text that is not Unicode


@dataclass(frozen=True)
class MaterialFiles:
    """Models' images on this machine, and perhaps a table of their prompts."""

    images: Path
    prompts: Path | None = None
    encoding: str = ""  # of text that is not Unicode


class Simulation(Protocol):
    """Invented opinions of a study's photos. They follow from the seed alone."""

    def rater(self, rng: Generator, careless: bool) -> Callable[[int], Any]:
        """A new simulated rater: their answer about the item with a given id."""


class Kind(Generic[C, A, R]):
    name: str
    title: str
    summary: str  # one sentence, for the admin who chooses a kind

    def for_study(self, study: Study) -> "Kind[Any, Any, Any]":
        """What `kind_of` gives, for a kind whose studies come in more than one variety."""
        return self

    # Making a study

    # Chooses the study's material. `?run=` on the new-study page arrives as `initial["run"]`.
    form: type[forms.Form]
    defaults: dict[str, Any] = {}  # values of Study fields, where the model's do not suit
    quota_label = "Raters per page"
    seconds_per_photo = 1.0  # what a careful rater takes

    def choices(self, cleaned: dict[str, Any]) -> C:
        """What `fill` and `estimate` take, from the form's cleaned data."""
        return cast(C, cleaned)

    # If it can be made from files too: the form of its other choices then, and the two ways in.
    files_form: type[forms.Form] | None = None

    def choices_from_files(
        self,
        cleaned: dict[str, Any],
        files: MaterialFiles,
        report: Report,
        say: Callable[[str], None],
    ) -> AbstractContextManager[C]:
        """Read the files and `say` what they hold. The choices are good inside the block."""
        raise NotImplementedError

    def upload_page(self, request: HttpRequest) -> HttpResponse:
        raise NotImplementedError

    def fill(self, study: Study, choices: C) -> None:
        """Copy categories, arms and items into a new study.

        Changes to `study.options` are saved afterwards. A UserError leaves no study behind.
        """
        raise NotImplementedError

    def estimate(self, study: Study, choices: C) -> str:
        """Say what an unsaved study would take, as a line under the form."""
        return ""

    def after_creation(self, study: Study) -> None:
        """Called once a new draft can be found, so that it may launch a job."""

    def preparation(self, study: Study) -> Job | None:
        """That job, unless it is done. Commands see it through."""
        return None

    def discard(self, study: Study) -> None:
        """Delete what the kind keeps of a study, after its answers and before the rest."""

    vote_layout: Layout | None = None  # the columns by which `import_votes` knows its tables

    def import_votes(self, study: Study, source: VoteSource, report: Report) -> None:
        """Fill a new study with the material, raters and answers that a table names."""
        raise UserError(f"Answers cannot be imported as a {self.name} study.")

    # Dividing its photos into tasks

    page_size: int  # most photos on a page
    on_demand = False  # tasks come from `make_task`, one at a time, instead of from `plan`

    # A rater's next few tasks are set aside in random order, so that pages can load ahead.
    looks_ahead = False
    has_check_pages = False  # `plan` also makes tasks that are checks
    lists_categories = True  # they are few enough, and mean enough, to be followed one by one

    def plan(self, study: Study) -> Iterable[Task]:
        """A new study's tasks, unsaved."""
        return () if self.on_demand else tasks.divide(study, self.page_size)

    def make_task(self, study: Study, rater: Rater | None) -> Task | None:
        """An unsaved task for this rater or for a newcomer, if any is left. It changes nothing.

        A rater with `pages_due` is paid for that many whole pages, and gets them even if the
        study no longer needs them.
        """
        raise NotImplementedError

    def after_task(self, task: Task) -> None:
        """Called when a task from `make_task` has been saved, in its transaction."""

    def arrange(self, items: list[int], turn: int) -> list[int]:
        """The order of a task's items on the page. `turn` counts its earlier raters, if known."""
        return random.sample(items, len(items))

    def prepare(self, rater: Rater, task_id: int) -> None:
        """With `looks_ahead`: a last chance to change a task, as it becomes a rater's next."""

    def seconds_a_page(self, study: Study) -> float:
        """A guess, for as long as raters have not shown it."""
        photos = study.items.filter(withdrawn=False).count()
        return photos / max(self.most_pages(study), 1) * self.seconds_per_photo

    def most_pages(self, study: Study) -> int:
        """How many pages one rater could be given."""
        return study.tasks.exclude(quota=0).count()

    def raters_wanted(self, study: Study, pages_each: int) -> int:
        """With `on_demand`: the fewest raters of so many pages each who could complete it."""
        return 0

    def out_of_tasks(self, study: Study) -> None:
        """Called inside a claim for which `make_task` had nothing."""

    def withdraw(self, item: Item) -> None:
        """Take a photo off a draft's tasks."""
        tasks.remove(item)

    def put_back(self, item: Item) -> None:
        """Undo `withdraw`."""
        if not self.on_demand:
            tasks.add(item, self.page_size)

    def erase(self, item: Item) -> None:
        """Show a photo no more, in a study that may have answers about it."""
        tasks.retire(item)

    # A rater's pages

    instructions: str  # "{category}" stands for its name, and "- " starts a list item
    template: str  # extends evaluation/rater/task.html
    is_labelling = False  # answers label photos and judge no method, so they may be corrected
    enlarges = False  # the page shows small copies, and a large one only on request
    exact_images = False  # it shows lossless copies, at addresses of its own, and never JPEGs
    needs_every_photo = False  # with one photo unseen, a page is no answer about the others
    instructions_template = "evaluation/rater/instructions.html"
    own_examples = True  # an admin may add photos to the instructions and the practice
    examples: tuple[BuiltInExample, ...] = ()  # shown only with the kind's own instructions
    practice: tuple[BuiltInExample, ...] = ()  # without any, the kind offers no practice page
    practice_template: str

    @property
    def offers_practice(self) -> bool:
        return hasattr(self, "practice_template")

    def texts(self, study: Study) -> list[str]:
        """The names of the texts that its pages add to those of every kind, for rewording."""
        return []

    def context(self, assignment: Assignment, posted: QueryDict) -> dict[str, Any]:
        """More for the task's template. `posted` is a refused answer, or else empty."""
        return {}

    def instructions_context(self, study: Study) -> dict[str, Any]:
        return {}

    def practice_lesson(self, study: Study, home: str) -> Lesson | None:
        """A practice made from the study's own material, for the rater whose link is `home`."""
        return None

    def practice_context(self, lesson: Lesson, posted: QueryDict) -> dict[str, Any]:
        """More for the practice's template. `posted` is a refused attempt, or else empty."""
        return {}

    def passes_practice(self, answer: list[A | None], good: Sequence[bool]) -> bool:
        """Whether an attempt is right, given which of the page's examples are good ones."""
        raise NotImplementedError

    # Answers

    known_answers: tuple[KnownAnswer[A], ...] = ()
    answer_heading = ""  # of the column that `summarise` fills on a rater's record

    def read_answer(self, posted: QueryDict, count: int) -> list[A | None]:
        """An answer for each of the page's photos, seen or not. Raises UserError."""
        raise NotImplementedError

    def read_page(self, assignment: Assignment, posted: QueryDict) -> list[A | None]:
        """Replaces `read_answer` where the form depends on the study or on the page."""
        return self.read_answer(posted, len(assignment.order))

    def read_practice(self, posted: QueryDict, count: int) -> list[A | None]:
        return self.read_answer(posted, count)

    def is_answer(self, value: object) -> bool:
        """Whether a value is of the kind's answer type. No other is ever stored."""
        return True

    def fits(self, answer: Any, count: int) -> bool:
        """Whether this is an answer to a page of `count` photos."""
        if not isinstance(answer, list) or len(answer) != count:
            return False
        return all(self.is_answer(value) for value in answer if value is not None)

    def is_right(self, given: A, known: A) -> bool:
        return given == known

    def is_uniform(self, answer: list[A | None]) -> bool:
        """Whether a page's answer is one that takes no looking."""
        return False

    def takes_no_looking(self, assignment: Assignment, answer: list[A | None]) -> bool:
        """Replaces `is_uniform` where that depends on the page."""
        return self.is_uniform(answer)

    habit_chances: dict[str, float] = {}  # of those that follow from the design, such as a side

    def habit(self, answer: list[A | None]) -> str:
        """A word for an answer that a rater might give on every page without looking."""
        return ""

    def disagrees(self, given: A, other: A) -> bool:
        """Whether another rater's answer speaks against one that took no looking."""
        return given != other

    def summarise(self, answer: list[A | None]) -> str:
        return ""

    def after_answer(self, assignment: Assignment) -> None:
        """Called once for each answer, in its transaction, before the rater's next claim."""

    def recount(self, study: Study, tasks: list[int]) -> None:
        """Called when these tasks' rater is excluded, restored or erased, or their quota raised."""

    def after_opening_or_closing(self, study: Study) -> None:
        """Called once the study has its new status, and again if that is asked for twice."""

    # Learning from answers

    learns = False  # so a rehearsal's raters take turns, and it catches up between their pages

    def catch_up(self, study: Study) -> None:
        """Do now what its jobs have yet to work out from the answers. Exports call it first."""

    def is_complete(self, study: Study) -> bool:
        """Whether it has learnt enough, so that even the pages in hand are not needed."""
        return False

    def standing(self, study: Study) -> list[str]:
        """Catch up, act on the outcome, and give sentences on it for a command to print."""
        return []

    # Rehearsals

    # Takes the rehearsal, the first method's invented lead as a share, and the seed.
    simulation: Callable[[Study, float, int], Simulation] | None = None

    # Likewise for raters who know what belongs: the items' ids, and the share of votes that err.
    truthful_simulation: Callable[[Study, set[int], float], Simulation] | None = None

    def simulated_answer(self, page: Assignment, opinions: list[Any]) -> list[A | None]:
        """What a simulated rater sends, given their opinion of each item on the page."""
        return opinions

    def copy(self, original: Study, study: Study) -> None:
        """Give a rehearsal's copy what `fill` made besides categories, arms and items."""

    # Results

    results_template = "evaluation/results/page.html"
    urls: Sequence[URLPattern] = ()  # more staff pages, below studies/<pk>/results/

    def results(self, study: Study, *, everyone: bool = False) -> R:
        return cast(R, Results(study, everyone=everyone, fits=self.fits))

    def verdict(self, results: R) -> Verdict | None:
        """For a kind that compares methods: its answer so far, which admins can watch."""
        return None

    def results_context(self, request: HttpRequest, results: R) -> dict[str, Any]:
        return {}

    def outputs(self) -> list[Output]:
        """Its tables, charts and files, to be downloaded singly or together."""
        return []

    def circumstances(self, results: R) -> str:
        """Begin the paragraph about the study: what was shown to whom, and who was left out."""
        return circumstances(results)

    def describe(self, results: R) -> str:
        """End the paragraph about the study: how the answers were analysed, and to what end."""
        return ""
