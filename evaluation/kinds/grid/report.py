"""What a study of clicks on a grid offers, and how it describes its analysis."""

from evaluation.kinds.grid import labels, tables, vote_tables
from evaluation.kinds.grid.findings import headline, without_method
from evaluation.kinds.grid.results import GridResults
from evaluation.results.outputs import Output
from pipeline.wording import counted

TABLES: list[Output] = [
    tables.SCORES,
    tables.COMPARISONS,
    vote_tables.VOTES,
    tables.IMAGES,
    labels.LABELS,
    labels.ACCURACY,
    tables.AGREEMENT,
    tables.OVERLAP,
    tables.POSITIONS,
    vote_tables.CROWDKIT,
]

BLINDING = (
    "Each page showed one category's photos in an order drawn for that rater, with nothing to "
    "tell the methods apart; a photo that several methods picked was shown once, for them all."
)
ANALYSIS = (
    "The outcome is the click rate, with categories weighted equally. Intervals (95%) and tests "
    "treat raters and photos, and over several categories the categories, as crossed random "
    "effects, with Satterthwaite's degrees of freedom. Overall comparisons are corrected by Holm's "
    "method; those within a category are exploratory."
)


def procedure(results: GridResults) -> str:
    """How the votes were gathered, how many there are, and how far they agree."""
    study, votes = results.study, results.votes
    sentences = [] if study.imported else [BLINDING]
    if len(shown := results.clicks.shown[results.clicks.shown > 0]):
        each = " to ".join(dict.fromkeys(f"{count:,}" for count in (shown.min(), shown.max())))
        sentences.append(f"The analysis uses {counted(int(shown.sum()), 'vote')}, {each} a photo.")
    if votes.unseen and not study.imported:
        sentences.append(
            f"It leaves out {counted(votes.unseen, 'photo view')} that failed to load."
        )
    if alpha := tables.agreement_in(results).alpha:
        ends = "" if alpha.low is None else f" (95% interval {alpha.low:.2f} to {alpha.high:.2f})"
        sentences.append(f"Krippendorff's α was {alpha.value:.2f}{ends}.")
    return " ".join(sentences)


def analysis(results: GridResults) -> str:
    method = [ANALYSIS] if results.arms else []
    sentences = [procedure(results), without_method(results), *method, headline(results)]
    return " ".join(filter(None, sentences))
