"""How long a page of photos takes on a phone, and what large photos cost the server.

python -m benchmarks.display_copies [DATA]

The second table reads /proc, so it needs Linux.
"""

import os
import re
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from io import BytesIO
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import pillow_heif
from PIL import Image
from playwright.sync_api import Browser as Chromium
from playwright.sync_api import sync_playwright

from benchmarks.raters.photos import DATA, real_photos
from tests.drivers.browser import Browser, Page
from tests.drivers.site import Site, process_tree

PHOTOS, QUOTA, RATERS, CONNECTIONS = 50, 10, 4, 6
HEICS, HEIC_SIZE = 12, (6000, 4000)
PHONE = {"viewport": {"width": 390, "height": 844}, "device_scale_factor": 3, "is_mobile": True}
SLOW = {"offline": False, "latency": 150, "downloadThroughput": 200_000, "uploadThroughput": 90_000}
LAST_ARRIVAL = "Math.max(...performance.getEntriesByType('resource').map(e => e.responseEnd)) / 1e3"


def first_page(site: Site, link: str) -> Page:
    rater = Browser(site.port)
    return rater.open(rater.open(link, {"consent": "on"}).path, {})


def fetch(site: Site, path: str) -> int:
    with closing(Browser(site.port)) as client:
        return len(client.send(path)[1])


def sources(page: Page) -> list[str]:
    return page.find(r'<img src="(/r/[^"]+)"')


def load(chromium: Chromium, address: str, *, is_slow: bool = False) -> tuple[float, int]:
    """With an empty cache: the seconds until the last photo, and all the bytes received."""
    with chromium.new_page(**PHONE) as tab:  # type: ignore[arg-type]
        network, sizes = tab.context.new_cdp_session(tab), []
        network.send("Network.enable")
        network.on("Network.loadingFinished", lambda one: sizes.append(one["encodedDataLength"]))
        if is_slow:
            network.send("Network.emulateNetworkConditions", SLOW)
        tab.goto(address, wait_until="networkidle")
        assert len(sizes) > PHOTOS
        return tab.evaluate(LAST_ARRIVAL), sum(sizes)


def time_pages(site: Site, name: str, photos: list[bytes], categories: int) -> None:
    """The study is made by its command, before the server starts."""
    site.upload(photos, categories, PHOTOS)
    link = site.create_study("pages", "--raters", QUOTA)
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        chromium.new_page()  # so that its own start is not the first rater's wait
        site.serve("--workers", 1)
        loads = [load(chromium, site.url + first_page(site, link).path) for _ in range(QUOTA)]
        slow, _ = load(chromium, site.url + first_page(site, link).path, is_slow=True)
    seconds, sizes = zip(*loads, strict=True)
    times = (f"{value:.2f} s" for value in (seconds[0], median(seconds), seconds[-1], slow))
    print(f"| {categories * PHOTOS:,} {name} | {' | '.join(times)} | {max(sizes) / 1000:.0f} kB |")


def heic(photo: bytes) -> bytes:
    picture, file = Image.open(BytesIO(photo)).convert("RGB").resize(HEIC_SIZE), BytesIO()
    pillow_heif.from_pillow(picture).save(file, quality=50, enc_params={"preset": "ultrafast"})
    return file.getvalue()


def usage(site: Site) -> tuple[float, float]:
    """The server's CPU seconds so far, and the sum of its processes' peak memory in MB."""
    ticks = kilobytes = 0
    for pid in process_tree(site.server.pid):
        ticks += sum(map(int, Path(f"/proc/{pid}/stat").read_text().split(")")[-1].split()[11:15]))
        peak = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
        kilobytes += int(peak[1]) if peak else 0
    return ticks / os.sysconf("SC_CLK_TCK"), kilobytes / 1000


def crowd(site: Site, name: str, link: str) -> None:
    pages = [sources(first_page(site, link)) for _ in range(RATERS)]
    (cpu, memory), began, waits = usage(site), time.monotonic(), []
    with ThreadPoolExecutor(RATERS * CONNECTIONS) as threads:
        paths = [path for together in zip(*pages, strict=True) for path in together]
        fetches = [threads.submit(fetch, site, path) for path in paths]
        while not waits or not all(one.done() for one in fetches):
            asked = time.monotonic()
            fetch(site, link)
            waits.append(time.monotonic() - asked)
            time.sleep(0.05)
    assert all(one.result() for one in fetches)
    seconds, (cpu_after, memory_after) = time.monotonic() - began, usage(site)
    costs = f"{cpu_after - cpu:.1f} s | {memory_after - memory:.0f} MB"
    print(f"| {name} | {seconds:.1f} s | {costs} | {max(waits):.2f} s |")


def load_large_photos(site: Site, photos: list[bytes]) -> None:
    site.upload(map(heic, photos), 1, HEICS)
    link = site.create_study("large")
    site.serve("--workers", 1)
    time.sleep(5)  # for the job that finds every copy in place
    crowd(site, "As the study was made", link)
    shutil.rmtree(site.folder / "files" / "copies")
    crowd(site, "With every copy deleted", link)


def on_a_new_site(measure, *arguments) -> None:
    with TemporaryDirectory() as folder:
        site = Site(Path(folder))
        try:
            measure(site, *arguments)
        finally:
            site.stop()


def main() -> None:
    photos = list(real_photos(Path(sys.argv[1]) if sys.argv[1:] else DATA))
    print(f"| A page of {PHOTOS}, in a study of | First rater | Median | Last ", end="")
    print("| At 1.6 Mbit/s and 150 ms | Heaviest |\n|---|---|---|---|---|---|")
    on_a_new_site(time_pages, "detailed photos", sorted(photos, key=len, reverse=True), 2)
    on_a_new_site(time_pages, "photos", photos, 80)
    print(f"\n| {RATERS} raters, {HEICS} HEICs of 24 MP | Time | Server CPU | More memory ", end="")
    print("| Another visitor's longest wait |\n|---|---|---|---|---|")
    on_a_new_site(load_large_photos, photos)


if __name__ == "__main__":
    main()
