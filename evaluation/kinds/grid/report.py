"""What a study of clicks on a grid offers, and how it describes its analysis."""

from evaluation.kinds.grid import labels, tables, vote_tables
from evaluation.kinds.grid.findings import Findings, without_method
from evaluation.kinds.grid.results import GridResults
from evaluation.results.description import stopping_rule
from evaluation.results.figures import rounded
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
    "allow for the sampling of raters and of categories (within a category, of photos) by two-way "
    "clustering, with Student's t for each part. Overall comparisons are corrected by Holm's "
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
        ends = " to ".join(rounded(end) for end in (alpha.low, alpha.high) if end is not None)
        interval = f" (95% interval {ends})" if ends else ""
        sentences.append(f"Krippendorff's α was {rounded(alpha.value)}{interval}.")
    return " ".join(sentences)


def analysis(results: GridResults) -> str:
    method = [ANALYSIS, stopping_rule(results)] if results.arms else []
    sentences = [
        procedure(results),
        without_method(results),
        *method,
        Findings(results).verdict.sentence,
    ]
    return " ".join(filter(None, sentences))
