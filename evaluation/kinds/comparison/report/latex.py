"""The table of models by questions, for LaTeX."""

from collections.abc import Iterator

from evaluation.kinds.comparison.report.boards import SETS, Board
from evaluation.kinds.comparison.report.findings import Findings
from evaluation.models import Arm
from evaluation.results import latex
from evaluation.results.figures import rounded
from evaluation.results.outputs import File
from evaluation.results.typesetting import width
from evaluation.stats.intervals import Estimate
from pipeline.wording import counted

ROOMY = 2  # so many questions leave room to write intervals out
HEADINGS_WIDTH = 25  # ems, for all the questions' names


@latex.with_preamble
def write_table(findings: Findings) -> Iterator[str]:
    boards = findings.boards
    tight, names = len(boards) > ROOMY, [board.question.name for board in boards]
    caption = [summary(findings, tight)]
    if max(map(width, names)) > HEADINGS_WIDTH / len(boards):
        caption += [f"Q{number} is “{name}”." for number, name in enumerate(names, 1)]
        names = [f"Q{number}" for number in range(1, len(names) + 1)]
    if any(board.leader for board in boards):
        caption.append("Bold marks a model that is clearly above every other (Holm, 5%).")
    if not all(board.standings.connected for board in boards):
        caption.append(SETS)
    header = ["Model", *names]
    rows = [[arm.label, *(cell(each, arm, tight) for each in boards)] for arm in findings.ranked]
    if len(boards) == 1:
        if findings.ours is not None and len(findings.arms) > 2:
            caption.append(f"The others met only “{findings.arms[findings.ours]}”.")
        header += [findings.plain_name, f"{findings.vote.capitalize()}s"]
        for row, entry in zip(rows, map(boards[0].by_arm.get, findings.ranked), strict=True):
            row += [findings.plain_in_words(entry.plain), f"{entry.votes:,}"] if entry else "––"
    yield from latex.tables(findings, [*caption, *findings.remarks], header, rows, tight=tight)


def summary(findings: Findings, tight: bool) -> str:
    interval = "the distances to the ends of its 95% interval" if tight else "its 95% interval"
    sources = [counted(len(findings.votes.question), findings.vote)]
    if findings.has_raters:
        noun = "simulated rater" if findings.study.simulated else "rater"
        sources.append(f"by {counted(len(findings.raters), noun)}")
    if findings.has_prompts:
        sources.append(f"on {counted(findings.voted_prompts, 'prompt')}")
    return f"Each model's {findings.measure}, with {interval}, from {' '.join(sources)}."


def cell(board: Board, arm: Arm, tight: bool) -> str:
    if not (entry := board.by_arm.get(arm)):
        return "–"
    value = rounded(entry.score.value)
    after = margins(entry.score) if tight else ends(entry.score)
    source = rf"\textbf{{{latex.escape(value)}}}" if arm == board.leader else latex.escape(value)
    if not board.standings.connected:
        after = latex.Markup(f"{latex.escape(after)} [{entry.linked_set}]", f"{after} [0]")
    return latex.Markup(source + latex.escape(after), value + after)


def ends(score: Estimate) -> str:
    return latex.with_interval(score, rounded).removeprefix(rounded(score.value))


def margins(score: Estimate) -> str:
    if score.low is None or score.high is None:
        return ""
    above, below = rounded(score.high - score.value), rounded(score.value - score.low)
    return latex.Markup(f"$^{{+{above}}}_{{-{below}}}$", f"{max(above, below, key=len)}.")


TABLE = File("latex", "tex", "The models by the questions, as a LaTeX table.", write_table)
