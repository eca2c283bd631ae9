"""Time fetching a million votes through the client, beside the command.

python -m benchmarks.client.votes [ROUNDS]
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.markdown import row, table
from benchmarks.results import SIZES, simulated_votes
from tests.drivers.site import Site

# Each is a new process, so the client pays for its imports as the command does.
CLIENT = """
import sys
from iconic_client import Iconic
study = Iconic(sys.argv[1], token=input()).study("Votes")
"""


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main(folder, rounds):
    votes = simulated_votes(SIZES["1,000,450"])
    votes.to_csv(folder / "votes.csv", index=False)
    site = Site(folder / "data")
    site.run("study", "import", "Votes", folder / "votes.csv")
    token = site.run("token").stdout

    def client(code):
        command = [sys.executable, "-c", CLIENT + code, site.url]
        subprocess.run(command, input=token, text=True, cwd=folder, check=True)

    ways = {
        "`iconic study export`, to a file": lambda: site.run(
            "study", "export", "Votes", "votes", "-o", folder / "command.csv"
        ),
        "`study.export`, to a file": lambda: client("study.export('votes', 'client.csv')"),
        "`study.table`, to a data frame": lambda: client(
            f"assert len(study.table('votes')) == {len(votes)}"
        ),
    }
    site.serve()
    try:
        time.sleep(5)  # workers are still starting
        times = [[seconds(work) for work in ways.values()] for _ in range(rounds)]
    finally:
        site.stop()
    assert (folder / "client.csv").read_bytes() == (folder / "command.csv").read_bytes()
    medians = [median(each) for each in zip(*times, strict=True)]
    table(f"{len(votes):,} votes, median of {rounds}", "Time", "Against the command")
    for name, taken in zip(ways, medians, strict=True):
        row(name, f"{taken:.1f} s", f"{taken / medians[0]:.2f}x")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 5)
