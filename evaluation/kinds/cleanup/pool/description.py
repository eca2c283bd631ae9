"""Who decided a pool's labels, and what is proven, for the study's description."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import product

from evaluation.kinds.cleanup.guesses import guesses_of
from evaluation.kinds.cleanup.pool.results import judged, left_to_model
from evaluation.kinds.cleanup.pool.standing import verdicts
from evaluation.kinds.grid.results import GridResults
from pipeline.wording import counted

DECIDED = ("accepted", "rejected")


def deciders(results: GridResults) -> Iterator[str]:
    found = judged(results, guesses := guesses_of(results))
    tally = Counter((one.decided_by, one.status, one.votes > 0) for one in found.values())
    unseen = left_to_model(guesses, found)["label"]
    tally["model", "accepted", False] += int(unseen.sum())
    tally["model", "rejected", False] += int((~unseen).sum())

    def count(who: str, statuses: Iterable[str], voted: Iterable[bool] = (False, True)) -> int:
        return sum(tally[key] for key in product([who], statuses, voted))

    def share(who: str) -> str:
        return f"{counted(count(who, DECIDED), 'label')} ({count(who, ['accepted']):,} accepted)"

    raters = "Simulated raters" if results.study.simulated else "People"
    yield f"{raters} decided {share('people')}, with {counted(len(results.clicks.image), 'vote')}."
    if count("admin", DECIDED):
        yield f"An admin decided {share('admin')}."
    if count("model", DECIDED):
        split = count("model", DECIDED, [True])
        but = f", but for {split:,} on which the raters were split" if split else ""
        yield f"A model decided {share('model')}; nobody judged those photos{but}."
    if waiting := sum(one.is_waiting for one in found.values()):
        yield f"{counted(waiting, 'label', ' is,s are')} provisional, for want of votes."


def describe(results: GridResults) -> str:
    sentences = [*deciders(results), *verdicts(results.study)]
    if results.study.pools.exclude(features="").exists():
        sentences.append(
            "Precision and recall are of all the labels together, "
            "by an audit of photos drawn at random."
        )
        if results.everyone:
            sentences.append("The model and the audit still leave out any excluded raters.")
    return " ".join(sentences)
