"""Compare one machine's picks with those of workers that share only a database, queue and bucket.

python -m benchmarks.several_machines [DATA] [--method NAME]...

Needs PostgreSQL, redis-server and SeaweedFS's `weed`. Each "host" is an `iconic worker` with a
data folder of its own, and one of the two is killed in the middle of the runs.
"""

import argparse
import csv
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg

from benchmarks.servers import running, servers

ROOT = Path(__file__).resolve().parents[1]
ICONIC = [sys.executable, ROOT / "manage.py"]
COLUMNS = ("category", "method", "rank", "source", "x0", "y0", "x1", "y1", "cluster_size")
BUSY = "SELECT count(*) FROM pipeline_chunk WHERE status = 'running' AND size > 0"


class Host:
    def __init__(self, folder: Path, shared: dict[str, str] | None = None) -> None:
        self.folder = folder
        self.environment = os.environ | {"ICONIC_DATA_DIR": str(folder)} | (shared or {})

    def run(self, *arguments: object) -> str:
        command = [*map(str, [*ICONIC, *arguments])]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        return sys.exit(done.stderr) if done.returncode else done.stdout

    def start(self, stack: ExitStack, *arguments: object) -> subprocess.Popen:
        process = running(*ICONIC, *arguments, env=self.environment, stop=signal.SIGTERM)
        return stack.enter_context(process)

    def picks(self) -> list[str]:
        """Each pick's category, method, rank, source, box and cluster size."""
        rows = csv.DictReader(self.run("export", "picks").splitlines())
        return sorted(",".join(row[name] for name in COLUMNS) for row in rows)

    def photo_files(self) -> int:
        return sum(path.is_file() for path in self.folder.glob("files/**/*"))


def run_and_kill(site: Host, victim: subprocess.Popen, methods: list[str]) -> None:
    with ExitStack() as stack, psycopg.connect(site.environment["DATABASE_URL"]) as database:
        command = site.start(stack, "run", "--workers=0", *methods)
        while database.execute(BUSY).fetchone() != (2,):
            if command.poll() is not None:
                sys.exit("The runs ended before both hosts were busy at once.")
            database.commit()
            time.sleep(0.02)
        victim.kill()
        if command.wait():
            sys.exit("A run failed on several machines.")


def compare(manifest: Path, methods: list[str], scratch: Path) -> bool:
    alone = Host(scratch / "alone")
    alone.run("add", manifest)
    alone.run("run", *methods)
    expected = alone.picks()

    with servers(scratch) as shared, ExitStack() as stack:
        site, *hosts = (Host(scratch / name, shared) for name in ("site", "first", "second"))
        workers = [host.start(stack, "worker", "--workers=1") for host in hosts]
        site.run("add", manifest, "--workers=0")
        run_and_kill(site, workers[0], methods)
        found = {"Two hosts, one killed: PostgreSQL, Redis, S3": (site.picks(), [site, *hosts])}
        backup = site.run("backup", scratch).strip()
    restored = Host(scratch / "restored")
    restored.run("restore", backup)
    found["Their backup, restored on one machine"] = restored.picks(), [restored]

    print(
        "| Site | Picks | Equal to one machine's | Photo files in data folders |\n|---|---|---|---|"
    )
    for name, (picks, hosts) in {"One machine": (expected, [alone]), **found}.items():
        equal, files = len({*picks} & {*expected}), sum(host.photo_files() for host in hosts)
        print(f"| {name} | {len(picks)} | {equal} | {files:,} |")
    return all(picks == expected for picks, _ in found.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", nargs="?", type=Path, default=ROOT.parent / "shared" / "data")
    parser.add_argument("--pools", default="pools.csv", help="a manifest in the data folder")
    parser.add_argument("--method", action="append", help="default: full, shape, typical, random")
    args = parser.parse_args()
    methods = [f"--method={name}" for name in args.method or ("full", "shape", "typical", "random")]
    with TemporaryDirectory() as scratch:
        if not compare(args.data / args.pools, methods, Path(scratch)):
            sys.exit("The picks differ.")


if __name__ == "__main__":
    main()
