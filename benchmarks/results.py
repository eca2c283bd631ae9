"""Time the results page and the exports through the real site, and check them against references.

python -m benchmarks.results [DATA]
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from io import BytesIO
from pathlib import Path

import krippendorff
import numpy as np
import pandas as pd

from benchmarks.markdown import row, table
from tests.drivers.login import logged_in
from tests.evaluation.stats.crowds import Crowd

ICONIC = [sys.executable, str(Path(__file__).parents[1] / "manage.py")]
SIZES = {"17,000": 20, "1,000,450": 1177}  # votes, and raters for 17 categories of 50 photos
EXPORTS = ["scores.csv", "votes.csv", "votes.json", "chart.pdf", "all.zip"]
# A child's peak memory starts from its parent's, so a small process stands between us.
MEASURE = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def simulated_votes(raters):
    clicks, _ = Crowd(images=(20, 30), raters=raters, effect=1).draw(np.random.default_rng(0))
    place = clicks.image % 50
    columns = {
        "rater": np.char.add("simulated-", clicks.rater.astype(str)),
        "category": np.char.add("category ", clicks.category[clicks.image].astype(str)),
        "image": np.char.add(clicks.image.astype(str), ".jpg"),
        "method": np.array(["full", "full", "shape", "shape", "random"])[place // 10],
        "clicked": clicks.clicked.astype(int),
        "position": (place * 7 + clicks.rater) % 50 + 1,
    }
    return pd.DataFrame(columns)


def study(*arguments):
    return subprocess.check_output([*ICONIC, "study", *arguments], stderr=subprocess.DEVNULL)


def exported(name, what):
    return pd.read_csv(BytesIO(study("export", name, what)))


def measured(*arguments):
    start = time.perf_counter()
    command = [sys.executable, "-c", MEASURE, *ICONIC, "study", *arguments]
    kilobytes = int(subprocess.check_output(command, stderr=subprocess.DEVNULL))
    return f"{time.perf_counter() - start:.1f} s, {kilobytes / 1000:.0f} MB"


def time_pages():
    """Ask a new server for each study's page, first cold and then warm."""
    first, later = [], []
    for pk in range(1, len(SIZES) + 1):
        command = [*ICONIC, "serve", "--port", "0"]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as server:
            try:
                times = visit(server, f"/studies/{pk}/results/")
            finally:
                server.terminate()
        first.append(f"{times[0]:.2f} s")
        later.append(f"{np.median(times[1:]):.2f} s")
    row("Results page, a new server's first", *first)
    row("Results page, after that", *later)


def visit(server, path):
    link = next(filter(None, map(re.compile(r"(http\S+)/login/\S+").search, server.stdout)))
    session = logged_in(link[0])
    time.sleep(3)  # workers are still starting
    responses = [session.get(link[1] + path) for _ in range(4)]
    assert all("leads" in response.text for response in responses)
    return [response.elapsed.total_seconds() for response in responses]


def speed(folder):
    table("Votes", *SIZES)
    for name, raters in SIZES.items():
        simulated_votes(raters).to_csv(folder / name, index=False)
    row("`study import`", *(measured("import", name, folder / name) for name in SIZES))
    time_pages()
    for file in EXPORTS:
        what = [file.split(".")[0], "-o", folder / file]
        row(f"`study export`, {file}", *(measured("export", name, *what) for name in SIZES))


def references(folder, data):
    table("Check", "Ours", "Reference", "Largest difference")
    for name in ("bluebirds", "rte"):
        study("import", name, path := data / "crowd" / name / "votes.csv")
        grid = pd.read_csv(path).pivot(index="worker", columns="item", values="label")
        theirs = krippendorff.alpha(grid.to_numpy(float), level_of_measurement="nominal")
        ours = exported(name, "agreement").alpha[0]
        row(f"α on {name}", f"{ours:.6f}", f"{theirs:.6f}", f"{abs(ours - theirs):.0e}")

    scores = exported("17,000", "scores").set_index(["category", "method"])
    rates = exported("17,000", "votes").groupby(["category", "method"]).clicked.mean()
    row("Rates", "`scores`", "pandas on `votes`", f"{(scores.rate - rates).abs().max():.0e}")
    study("export", "17,000", "votes", "-o", folder / "again.csv")
    study("import", "again", folder / "again.csv")
    again = exported("again", "scores").set_index(["category", "method"])
    row(
        "Round trip",
        "`scores`",
        "after `study import`",
        f"{(scores - again).drop(columns='note').abs().max().max():.0e}",
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["ICONIC_DATA_DIR"] = f"{scratch}/data"
        subprocess.run([*ICONIC, "login"], check=True, capture_output=True)  # makes the database
        speed(Path(scratch))
        references(Path(scratch), Path(sys.argv[1] if len(sys.argv) > 1 else "../shared/data"))
