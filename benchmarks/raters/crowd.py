"""Simulated raters who all arrive at once, fetch every photo, and take 20 s a page.

python -m benchmarks.raters.crowd [DATA] [--raters N] [--stalled N] [--hasty]

With --hasty, nobody reads the consent or the instructions, so all of them begin at one instant.
With --stalled, that many connections are held open meanwhile, in every way of stalling.
"""

import argparse
import asyncio
import random
import re
import time
from collections import Counter, defaultdict
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

import numpy as np
import uvloop

from benchmarks.raters.photos import DATA, real_photos
from benchmarks.raters.throughput import cpu_seconds
from tests.drivers.raters import stored_answers
from tests.drivers.site import Site
from tests.drivers.stalling import WAYS, allow_files, stalled

CATEGORIES, PHOTOS, SECONDS_A_PAGE = 5, 50, 20
LINES = 6  # the connections that a browser opens to one site
ACCEPT = "image/avif,image/webp,*/*"


class Line:
    """One connection. Threads and `http.client` would take the cores from the server."""

    def __init__(self, port: int) -> None:
        self.port, self.reader, self.writer = port, None, None

    async def send(self, path: str, form: dict | None = None) -> tuple[str, bytes]:
        """Give the redirect, if any, and the body. Any error status is an exception."""
        if not self.reader or self.reader.at_eof():
            self.close()
            self.reader, self.writer = await asyncio.open_connection("127.0.0.1", self.port)
        body = urlencode(form or {}, doseq=True)
        self.writer.write(
            f"{'GET' if form is None else 'POST'} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n"
            f"Accept: {ACCEPT}\r\nContent-Type: application/x-www-form-urlencoded\r\n"
            f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        head = (await self.reader.readuntil(b"\r\n\r\n")).decode()
        if int(head[9:12]) >= 400:
            raise RuntimeError(f"status {head[9:12]}")
        length = int(re.search(r"content-length: (\d+)", head, re.I)[1])
        location = re.search(r"location: (\S+)", head, re.I)
        return location[1] if location else "", await self.reader.readexactly(length)

    def close(self) -> None:
        if self.writer:
            self.writer.close()


class Rater:
    def __init__(self, port: int, number: int, measured: dict[str, list[float]]) -> None:
        self.lines = [Line(port) for _ in range(LINES)]
        self.number, self.rng, self.measured = number, random.Random(number), measured

    async def open(self, path: str, form: dict | None = None) -> tuple[str, str]:
        label = "The link, opened by all at once" if form is None else "A page, from the click"
        start, following = time.perf_counter(), path
        while following:
            path = following
            following, body = await self.lines[0].send(path, form)
            form = None
        self.measured[label].append(time.perf_counter() - start)
        return path, body.decode()

    async def fetch(self, photos: list[str]) -> int:
        async def on(line: Line) -> int:
            size = 0
            while photos:
                size += len((await line.send(photos.pop()))[1])
            return size

        return sum(await asyncio.gather(*map(on, self.lines)))

    async def take_part(self, link: str, is_hasty: bool) -> None:
        path, html = await self.open(f"{link}?participantId=simulated-{self.number}")
        label = "Its photos, on the first page"
        while "<form" in html:
            ticks = re.findall(r'name="photo" value="(\w+)"', html)
            start = time.perf_counter()
            if ticks:
                size = len(html) + await self.fetch(re.findall(r'<img src="(.*?)"', html))
                self.measured[label].append(time.perf_counter() - start)
                self.measured["kB"].append(size / 1000)
                label = "Its photos, on later pages"
            if ticks or not is_hasty:
                due = start + SECONDS_A_PAGE * self.rng.uniform(0.5, 1.5)
                await asyncio.sleep(due - time.perf_counter())
            form = {"photo": self.rng.sample(ticks, 10)} if ticks else {"consent": "on"}
            action = re.search(r'<form[^>]* action="([^"]+)"', html)
            path, html = await self.open(action[1] if action else path, form)
        for line in self.lines:
            line.close()


async def send_in(port: int, link: str, raters: int, is_hasty: bool) -> tuple[dict, list]:
    measured = defaultdict(list)
    visits = (Rater(port, number, measured).take_part(link, is_hasty) for number in range(raters))
    outcomes = await asyncio.gather(*visits, return_exceptions=True)
    return measured, [repr(outcome) for outcome in outcomes if outcome]


def measure(site: Site, raters: int, stalling: int, is_hasty: bool) -> None:
    link = site.create_study("crowd", "--raters", raters)
    site.serve("--workers", 1)
    cpu = cpu_seconds(site.server.pid)
    allow_files(raters * LINES + stalling)
    with ExitStack() as stack:
        for way in WAYS:
            stack.enter_context(stalled(site.port, link, -(-stalling // len(WAYS)), way))
        measured, errors = uvloop.run(send_in(site.port, link, raters, is_hasty))
    cpu = cpu_seconds(site.server.pid) - cpu
    sizes = measured.pop("kB")
    quotas = Counter(category for _, category in stored_answers(site, "crowd"))

    print(f"| {raters:,} raters, {stalling:,} stalled connections | Median | 95% | Slowest |")
    print("|---|---|---|---|")
    for name, seconds in measured.items():
        cells = (f"{1000 * value:,.0f} ms" for value in np.percentile(seconds, [50, 95, 100]))
        print(f"| {name} | {' | '.join(cells)} |")
    print(f"\nRaters who met an error: {len(errors)}", *Counter(errors))
    print(f"Categories with exactly {raters:,} answers: {list(quotas.values()).count(raters)}")
    print(f"A page with its photos: {np.median(sizes):.0f} kB")
    print(f"Server CPU for each: {1000 * cpu / len(sizes):.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", nargs="?", type=Path, default=DATA)
    parser.add_argument("--raters", type=int, default=300)
    parser.add_argument("--stalled", type=int, default=0)
    parser.add_argument("--hasty", action="store_true")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        site = Site(Path(folder))
        site.upload(real_photos(arguments.data), CATEGORIES, PHOTOS)
        try:
            measure(site, arguments.raters, arguments.stalled, arguments.hasty)
        finally:
            site.stop()


if __name__ == "__main__":
    main()
