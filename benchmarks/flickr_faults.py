"""A 12,000-result search of a faulty mock Flickr through `iconic add`, with workers killed.

python -m benchmarks.flickr_faults
"""

import csv
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.mock_web import KEY, THROTTLED, WEB_PAGE, MockWeb, reply, stalling

TOTAL = 13_333  # of which 12,000 have an open licence
ICONIC = [sys.executable, str(Path(__file__).parents[1] / "manage.py")]


def descendants(pid):
    children = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True).stdout.split()
    return [each for child in map(int, children) for each in (child, *descendants(child))]


def main():
    kills = []

    def kill_a_worker(request):
        """Kill one of this command's workers, with its forked child, while it holds a chunk."""
        for child in descendants(command.pid):
            if horses := descendants(child):
                for pid in (child, *horses):
                    os.kill(pid, signal.SIGKILL)
                kills.append(child)
                break
        return reply(status=500)

    with tempfile.TemporaryDirectory() as folder, MockWeb(total=TOTAL) as web:
        web.undercount = 0.9
        busy = reply({"stat": "fail", "code": 105})
        calls = [None, web.repeat_flickr_page, busy, None, THROTTLED, None, stalling(3), None]
        web.faults["/flickr"] = [*calls, kill_a_worker, *calls]
        passing = [THROTTLED, reply(status=503), stalling(3)]
        for turn, number in enumerate(range(1, TOTAL, 500)):
            web.faults[f"/photos/{number}/medium.jpg"] = [passing[turn % 3]]
        web.faults["/photos/3003/medium.jpg"] = [kill_a_worker]
        dead = range(7, TOTAL, 300)
        for turn, number in enumerate(dead):
            web.fixed[f"/photos/{number}/medium.jpg"] = WEB_PAGE if turn % 2 else reply(status=404)

        settings = {"ICONIC_DATA_DIR": folder, "ICONIC_FLICKR_KEY": KEY, "ICONIC_WEB_TIMEOUT": "2"}
        environment = os.environ | web.environment | settings
        start = time.monotonic()
        arguments = ["add", "flickr:fox", "--count", "20000", "--workers", "2"]
        command = subprocess.Popen([*ICONIC, *arguments], env=environment)
        assert command.wait() == 0
        seconds = time.monotonic() - start
        table = subprocess.check_output([*ICONIC, "export", "photos"], env=environment, text=True)

    pooled = [row["source"] for row in csv.DictReader(table.splitlines())]
    expected = {f"flickr:{n}" for n in range(1, TOTAL + 1) if n % 10 and n not in dead}
    figures = {
        "Results": len(expected) + len(dead),
        "Dead links and web pages": len(dead),
        "Workers killed": len(kills),
        "Photos in the pool": len(pooled),
        "Missing": len(expected - set(pooled)),
        "In the pool twice": len(pooled) - len(set(pooled)),
        "Fetched again, being in flight at a kill": web.sent.total() - len(web.sent),
        "API calls": len(web.asked("/flickr")),
        "Seconds": round(seconds),
    }
    print("| Measure | Count |\n|---|---|")
    for label, count in figures.items():
        print(f"| {label} | {count:,} |")
    assert sorted(pooled) == sorted(expected)


if __name__ == "__main__":
    main()
