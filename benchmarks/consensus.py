"""Consensus on real and simulated votes: accuracy, speed beside Crowd-Kit, and early stopping.

    PEERS/bin/python -m benchmarks.consensus [DATA] [--iconic .venv/bin/iconic]

PEERS is an environment with crowd-kit.
"""

import argparse
import os
import subprocess
import tempfile
import time
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
from crowdkit.aggregation import DawidSkene

from evaluation.stats.clicks import Clicks
from evaluation.stats.consensus import dawid_skene, logistic, majority

REAL = ("bluebirds", "rte")
# Photos, raters, votes a photo, share that belongs, skill, share of guessers, spread of difficulty.
SIMULATED = {
    "careful": (400, 20, 9, 0.7, 2.5, 0.1, 0.3),
    "40% guessers": (400, 40, 9, 0.5, 2.0, 0.4, 0.3),
    "hard photos": (400, 30, 15, 0.5, 1.2, 0.2, 0.6),
    "97% belong": (400, 10, 5, 0.97, 2.2, 0.1, 0.3),
    "brief raters": (400, 250, 5, 0.5, 1.8, 0.2, 0.4),
}
MILLION = (100_000, 2_000, 10, 0.5, 1.8, 0.2, 0.4)
ORDERS = 10
WEIGHINGS = 100  # in a replay; the site weighs more often than this


def simulate(seed, photos, raters, each, share, skill, guessers, spread):
    rng = np.random.default_rng(seed)
    truth = rng.random(photos) < share
    skills = rng.normal(skill, 0.6, raters) * (rng.random(raters) >= guessers)
    leaning, ease = rng.normal(-0.2, 0.6, raters), rng.normal(1, spread, photos)
    rater = np.concatenate([rng.choice(raters, each, replace=False) for _ in range(photos)])
    photo = np.repeat(np.arange(photos), each)
    chance = logistic((2 * truth - 1)[photo] * skills[rater] * ease[photo] + leaning[rater])
    label = (rng.random(len(photo)) < chance).astype(int)
    return pd.DataFrame({"worker": rater, "task": photo, "label": label}), pd.Series(truth)


def load(folder):
    votes = pd.read_csv(folder / "votes.csv").rename(columns={"item": "task"})
    return votes, pd.read_csv(folder / "truth.csv", index_col="item").label


def as_clicks(votes):
    (rater, _), (image, names) = pd.factorize(votes.worker), pd.factorize(votes.task)
    return Clicks(rater, image, votes.label.to_numpy() == 1, np.zeros(len(names), int)), names


def ours(votes, rule=dawid_skene):
    clicks, names = as_clicks(votes)
    return pd.Series(rule(clicks).label, names)


def accuracy(labels, truth):
    return (labels.reindex(truth.index) == truth).mean()


def by_commands(iconic, file):
    with tempfile.TemporaryDirectory() as folder:
        options = {"env": os.environ | {"ICONIC_DATA_DIR": folder}, "capture_output": True}
        subprocess.run([iconic, "study", "import", "s", file], check=True, **options)
        table = subprocess.run([iconic, "study", "export", "s", "labels"], check=True, **options)
    return pd.read_csv(BytesIO(table.stdout), index_col="image").label


def timed(aggregate, votes):
    """The labels and the least CPU time, from the same data frame for each contender."""
    times = []
    while len(times) < 5 and sum(times) < 3:
        start = time.process_time()
        labels = aggregate(votes)
        times.append(time.process_time() - start)
    return labels, min(times)


def compare(name, sets, labels=None):
    rows = []
    for votes, truth in sets:
        (mine, my_time), (peers, peer_time) = (
            timed(aggregate, votes) for aggregate in (ours, lambda v: DawidSkene().fit_predict(v))
        )
        found = (ours(votes, majority), mine if labels is None else labels, peers)
        rows.append([*(accuracy(one, truth) for one in found), my_time, peer_time])
    *right, mine, peers = np.mean(rows, axis=0)
    cells = [*(f"{share:.4f}" for share in right), f"{1000 * mine:.1f}", f"{1000 * peers:.0f}"]
    print(f"| {name} | {' | '.join(cells)} | {peers / mine:.0f}x |", flush=True)


def replay(votes, truth, seed, by_rater):
    """Offer the votes in a shuffled order, and spend only those on photos that are not settled."""
    (every, names), rng = as_clicks(votes), np.random.default_rng(seed)
    order = rng.permutation(len(votes))
    if by_rater:
        arrival = rng.permutation(every.rater.max() + 1)
        order = order[np.argsort(arrival[every.rater[order]], kind="stable")]
    spent, settled = np.zeros(len(votes), bool), np.zeros(len(names), bool)
    for offered in np.array_split(order, WEIGHINGS):
        spent[offered] = ~settled[every.image[offered]]
        agreed = dawid_skene(
            Clicks(every.rater[spent], every.image[spent], every.clicked[spent], every.category)
        )
        settled = agreed.settled(quota=len(votes))
    lost = accuracy(ours(votes), truth) - accuracy(pd.Series(agreed.label, names), truth)
    return 100 * spent.mean(), 100 * lost


def stopping(name, sets):
    found = [
        np.mean([replay(*one, seed, by_rater) for seed, one in enumerate(sets)], axis=0)
        for by_rater in (False, True)
    ]
    print_stopping(name, found)
    return found


def print_stopping(name, found):
    print(f"| {name} |", *(f"{spent:.0f}% | {lost:z.2f} |" for spent, lost in found), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--iconic", default=".venv/bin/iconic")
    options = parser.parse_args()
    real = {name: load(options.data / "crowd" / name) for name in REAL}
    simulated = {
        f"Simulated: {name}": [simulate(seed, *crowd) for seed in range(ORDERS)]
        for name, crowd in SIMULATED.items()
    }

    print("| Votes | Majority | Iconic | Crowd-Kit | Iconic, ms | Crowd-Kit, ms | Speed |")
    print("|---" * 7 + "|")
    for name, one in real.items():
        compare(
            name, [one], by_commands(options.iconic, options.data / "crowd" / name / "votes.csv")
        )
    for name, sets in simulated.items():
        compare(name, sets[:5])
    compare("Simulated: a million votes", [simulate(0, *MILLION)])

    print("\n| Votes | Spent, vote by vote | Points lost | Spent, rater by rater | Points lost |")
    print("|---" * 5 + "|")
    both = [stopping(name, [one] * ORDERS) for name, one in real.items()]
    print_stopping("Mean of the two", np.mean(both, axis=0))
    for name, sets in simulated.items():
        stopping(name, sets)


if __name__ == "__main__":
    main()
