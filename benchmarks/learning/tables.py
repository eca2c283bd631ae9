"""The studies that are run, a table for each question."""

import numpy as np

from benchmarks.learning.baseline import uncertainty_sampling
from benchmarks.markdown import row, table
from tests.evaluation.stats.learning.studies import study

COLUMNS = ("Studies", "Photos seen", "Bounds hold", "Precision", "Recall")


def run(pools, seeds, **raters):
    """`pools` are features and truth. Each study gets a seed of its own."""
    return [
        study(features, truth, 100 * seed + place, **raters)
        for place, (features, truth) in enumerate(pools)
        for seed in seeds
    ]


def median(outcomes, name):
    return round(np.median([getattr(outcome, name) for outcome in outcomes]))


def summary(outcomes):
    names = ("held", "precision", "recall")
    means = (np.mean([getattr(outcome, name) for outcome in outcomes]) for name in names)
    return len(outcomes), median(outcomes, "seen"), *means


def voc_pools(photos, target="relevant", looks=True):
    rows = photos.sets["voc"]
    for label, words in photos.labels().items():
        yield photos.features(rows, words if looks else ""), photos.truth[label, target][rows]


def voc(photos, seeds):
    table("Label", "Belong", *COLUMNS, "Targets reached at", "Audits aside", "Plain sampling")
    glances, every, plain = photos.features(photos.sets["voc"], ""), [], []
    for place, (features, truth) in enumerate(voc_pools(photos)):
        outcomes = run([(features, truth)], [seed + 10 * place for seed in seeds])
        own = [uncertainty_sampling(glances, features["hint"], truth, seed) for seed in seeds]
        reached = median(outcomes, "reached"), median(outcomes, "taught"), round(np.median(own))
        row([*photos.labels()][place], truth.sum(), *summary(outcomes), *reached)
        every, plain = every + outcomes, plain + own
    reached = median(every, "reached"), median(every, "taught"), round(np.median(plain))
    row("All", "", *summary(every), *reached)
    unaudited = np.median([outcome.seen - outcome.last.audited for outcome in every])
    print(f"\nBy its end, the median study had shown {unaudited:.0f} photos outside the audit.")


def good(photos, seeds):
    table("Target", *COLUMNS)
    row("`good`", *summary(run(voc_pools(photos, "good"), seeds)))


def crowd(photos, seeds):
    table("Raters", *COLUMNS, "Targets proven")
    outcomes = run(voc_pools(photos), seeds, raters=3, error=0.1)
    proven = [one.last.precision.low >= 0.95 and one.last.recall.low >= 0.9 for one in outcomes]
    row("Three who err on a tenth", *summary(outcomes), np.mean(proven))


def glances(photos, seeds):
    table("Features", *COLUMNS)
    row("No looks", *summary(run(voc_pools(photos, looks=False), seeds)))


def others(photos, seeds):
    """Photos that no shipped model was fitted on."""
    table("Pool", *COLUMNS)
    pools = photos.pools("cluttered-pools.csv").items()
    coco = {name: rows for name, rows in pools if rows[0] in photos.sets["coco"]}
    for target in ("relevant", "good"):
        own = [
            (photos.features(r, name), photos.truth[name, target][r]) for name, r in coco.items()
        ]
        row(f"COCO's five of 200, `{target}`", *summary(run(own, seeds)))
    rows = photos.sets["flowers"]
    folders = np.array([photos.files[one].parent.name for one in rows])
    own = [(photos.features(rows, name), folders == name) for name in np.unique(folders)]
    row(f"{len(rows)} flowers, each species", *summary(run(own, seeds)))


def traps(photos, seeds):
    """Where a model would fail quietly."""
    rows, rng = photos.sets["voc"], np.random.default_rng(0)
    named = {words: photos.features(rows, words) for words in ("horse", "batch 17")}
    horse, cat, cow = (photos.truth[name, "relevant"][rows] for name in ("horse", "cat", "cow"))

    def anywhere(count):
        return rng.permutation(len(rows)) < count

    cases = {
        "Horses, and also the 61 cats": ("horse", lambda: horse | cat),
        "Horses, and 40 photos at random": ("horse", lambda: horse | anywhere(40)),
        "Horses, and 80 photos at random": ("horse", lambda: horse | anywhere(80)),
        "Horses, named “batch 17”": ("batch 17", lambda: horse),
        "Cows, named “horse”": ("horse", lambda: cow),
        "All but the cows (96%)": ("horse", lambda: ~cow),
        "A tenth at random": ("horse", lambda: anywhere(350)),
        "Three at random": ("horse", lambda: anywhere(3)),
        "Nothing": ("horse", lambda: anywhere(0)),
    }
    table("What belongs", *COLUMNS)
    for name, (words, truth) in cases.items():
        repeats = 4 if name.startswith("Horses, and") else 1
        row(name, *summary(run([(named[words], truth()) for _ in range(repeats)], seeds)))


def clicks(photos, seeds):
    """Added up over the cow, sheep and boat pools."""
    table("Target", "Looks", "Clicks", *COLUMNS)
    pools = {name: photos.pools("pools.csv")[name] for name in ("cow", "sheep", "boat")}
    for target, looks in (("relevant", True), ("relevant", False), ("good", True)):
        own = [
            (photos.features(rows, name if looks else ""), photos.truth[name, target][rows])
            for name, rows in pools.items()
        ]
        outcomes = run(own, seeds)
        total = round(sum(outcome.clicks for outcome in outcomes) / len(seeds))
        row(f"`{target}`", "yes" if looks else "no", total, *summary(outcomes))
