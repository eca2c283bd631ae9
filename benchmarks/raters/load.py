"""200 simulated raters at once fill 17 categories x 20, with and without a killed server.

python -m benchmarks.raters.load [DATA]
"""

import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.raters.photos import DATA, real_photos
from tests.drivers.raters import Crowd, fill, stored_answers
from tests.drivers.site import Site

RATERS, CATEGORIES, QUOTA, PHOTOS, LEASE_SECONDS = 200, 17, 20, 50, 25


def measure(site: Site, study: str, kill_after: int | None) -> dict[str, object]:
    lease = f"lease_minutes={LEASE_SECONDS / 60}"
    crowd = Crowd(site, site.create_study(study, "--raters", QUOTA, "--set", lease), kill_after)
    fill(crowd, RATERS, lambda: time.sleep(LEASE_SECONDS))
    stored = stored_answers(site, study)
    per_category = Counter(category for _, category in stored)
    log = site.folder / "iconic.log"
    return {
        "Answers acknowledged": len(crowd.acknowledged),
        "Answers stored": len(stored),
        "Lost or altered": sum(stored.get(key) != one for key, one in crowd.acknowledged.items()),
        f"Categories with exactly {QUOTA} raters": list(per_category.values()).count(QUOTA),
        "Server errors": log.read_text().count(" ERROR ") if log.exists() else 0,
        **{event.capitalize(): count for event, count in Counter(crowd.events).items()},
    }


def main() -> None:
    with TemporaryDirectory() as folder:
        site = Site(Path(folder))
        site.upload(real_photos(Path(sys.argv[1]) if sys.argv[1:] else DATA), CATEGORIES, PHOTOS)
        site.serve("--workers", 1)
        try:
            steady, killed = measure(site, "steady", None), measure(site, "killed", 120)
        finally:
            site.stop()
    print(f"| {RATERS} simulated raters, {CATEGORIES} categories | Steady | Killed in mid-load |")
    print("|---|---|---|")
    for name in steady | killed:
        print(f"| {name} | {steady.get(name, 0)} | {killed.get(name, 0)} |")


if __name__ == "__main__":
    main()
