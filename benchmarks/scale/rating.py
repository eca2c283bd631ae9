"""Simulated raters who keep submitting pages while a run keeps every core busy."""

import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from benchmarks.raters.photos import real_photos
from tests.drivers.browser import Browser
from tests.drivers.site import Site

CATEGORIES, PHOTOS = 17, 50
RATERS, PAUSE = 20, 1.0  # seconds between a rater's pages, where a person takes about a minute


def submissions_during(site: Site, data: Path, *command: object) -> list[float]:
    """Give the seconds from each submission to its next page. Any failure is an exception."""
    site.upload(real_photos(data), CATEGORIES, PHOTOS)
    chosen = [f"--category=category {number}" for number in range(CATEGORIES)]
    link = site.create_study(
        "busy", "--raters=1000", "--method=method 0", "--method=method 1", *chosen
    )
    site.serve("--workers", 1)

    def rate(number: int) -> list[float]:
        time.sleep(PAUSE * number / RATERS)
        times = []
        while busy.poll() is None:
            with closing(Browser(site.port)) as browser:
                page = browser.open(browser.open(link, {"consent": "on"}).path, {})
            while page.photos and busy.poll() is None:
                time.sleep(PAUSE)
                with closing(Browser(site.port, browser.cookies)) as browser:
                    start = time.perf_counter()
                    page = browser.open(page.path, {"photo": page.photos[::3]})
                    times.append(time.perf_counter() - start)
                if browser.reconnections:
                    raise RuntimeError("A submission was cut off")
        return times

    busy = subprocess.Popen(site.command(*command), env=site.environment, stderr=subprocess.DEVNULL)
    try:
        with ThreadPoolExecutor(RATERS) as pool:
            times = [seconds for each in pool.map(rate, range(RATERS)) for seconds in each]
        if busy.returncode:
            raise RuntimeError("The run failed")
        return times
    finally:
        busy.terminate()
        site.stop()
