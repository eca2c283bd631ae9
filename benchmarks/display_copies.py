"""What a page of photos weighs on a phone, and what a page of large photos costs the server.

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
from tempfile import TemporaryDirectory

import pillow_heif
from PIL import Image
from playwright.sync_api import sync_playwright

from benchmarks.raters.photos import DATA, real_photos
from tests.drivers.browser import Browser, Page
from tests.drivers.site import Site, process_tree

PHOTOS, RATERS, CONNECTIONS = 50, 4, 6
HEICS, HEIC_SIZE = 12, (6000, 4000)
PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}


def first_page(site: Site, link: str) -> Page:
    rater = Browser(site.port)
    return rater.open(rater.open(link, {"consent": "on"}).path, {})


def fetch(site: Site, path: str) -> int:
    with closing(Browser(site.port)) as client:
        return len(client.send(path)[1])


def sources(page: Page) -> list[str]:
    return page.find(r'<img src="(/r/[^"]+)"')


def phone_bytes(site: Site, page: Page, ratio: int) -> int:
    """Everything that a browser with an empty cache receives, headers included."""
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        tab, sizes = chromium.new_page(device_scale_factor=ratio, **PHONE), []  # type: ignore[arg-type]
        network = tab.context.new_cdp_session(tab)
        network.send("Network.enable")
        network.on("Network.loadingFinished", lambda one: sizes.append(one["encodedDataLength"]))
        tab.goto(site.url + page.path, wait_until="networkidle")
        assert len(sizes) > PHOTOS
        return sum(sizes)


def weigh(site: Site, name: str, photos: list[bytes]) -> None:
    site.upload(photos, 1, PHOTOS)
    link = site.create_study("weight")
    page = first_page(site.serve("--workers", 1), link)
    plain = len(page.html.encode()) + sum(fetch(site, source) for source in sources(page))
    sizes = [phone_bytes(site, page, 2), phone_bytes(site, page, 3), plain]
    print(f"| {name} | {' | '.join(f'{size / 1000:.0f} kB' for size in sizes)} |")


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
    print(f"| A page of {PHOTOS} | Phone, 2x | Phone, 3x | Plain client |\n|---|---|---|---|")
    on_a_new_site(weigh, "The first photos", photos)
    on_a_new_site(weigh, "The most detailed", sorted(photos, key=len, reverse=True))
    print(f"\n| {RATERS} raters, {HEICS} HEICs of 24 MP | Time | Server CPU | More memory ", end="")
    print("| Another visitor's longest wait |\n|---|---|---|---|---|")
    on_a_new_site(load_large_photos, photos)


if __name__ == "__main__":
    main()
