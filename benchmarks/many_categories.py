"""Time the default methods, and the requests around them, on thousands of small categories.

python -m benchmarks.many_categories DATA [--categories 4000] [--photos 5] [--only run|requests]
"""

import argparse
import re
import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import requests

from benchmarks.markdown import row, table
from benchmarks.scale.bench import Site
from benchmarks.scale.photos import build
from tests.drivers.login import logged_in

SIDE = 200  # pixels. Small photos leave the fixed cost of a run to be seen.
METHODS = ["full", "shape", "random"]
PAGES = {
    "Home": "/",
    "The launch form": "/runs/new/",
    "Runs, and its refresh": "/runs/",
    "The last page of runs": "/runs/?page=1000000",
    "A category": "/categories/1/",
    "New study": "/studies/new/?kind=rating",
}


def write_categories(data: Path, folder: Path, categories: int, photos: int) -> Path:
    build(sorted((data / "photos").rglob("*.jpg")), folder, categories * photos, SIDE)
    for photo in list(folder.iterdir()):
        category = folder / f"category {int(photo.stem) // photos}"
        category.mkdir(exist_ok=True)
        photo.rename(category / photo.name)
    return folder


def time_command(site: Site, title: str, *arguments: object) -> None:
    wall, cpu, megabytes = site.cost(*arguments)
    sizes = (f"{size:,.0f} MB" for size in (megabytes, site.database_bytes() / 1e6))
    row(f"`iconic {title}`", f"{wall:.1f} s", f"{cpu:.1f} s", *sizes)


def time_requests(site: Site) -> None:
    """With no workers, so that every run that is launched stays under way."""
    token = site.run("token", "--name", "benchmark").stdout.split()[-1]
    site.serve("--workers", 0)
    browser = logged_in(site.login_link)

    def ask(title: str, method: str, path: str, **options: object) -> requests.Response:
        start = time.perf_counter()
        response = browser.request(method, site.url + path, allow_redirects=False, **options)
        row(title, f"{time.perf_counter() - start:.2f} s")
        to_login = response.headers.get("Location", "").startswith("/login/")
        if not response.ok or to_login or (method == "POST" and response.status_code == 200):
            raise RuntimeError(f"{path} answered {response.status_code}")
        return response

    try:
        for path in [*PAGES.values(), "/api/methods"]:  # as in a server that has been up
            browser.get(site.url + path)
        form = browser.get(f"{site.url}/runs/new/").text
        signed = {"csrfmiddlewaretoken": browser.cookies["csrftoken"]}
        fields = signed | dict(re.findall(r'<input type="number" name="(\S+)" value="(\S+)"', form))
        ticked = re.findall(r'name="categories" value="(\d+)"', form)
        launch = fields | {"categories": ticked, "methods": METHODS, "seed": 1}
        api = {"headers": {"Authorization": f"Bearer {token}"}}

        table("Request", "Time")
        ask("`POST /runs` of the API", "POST", "/api/runs", json={}, **api)
        ask(
            "Run methods on 1,000",
            "POST",
            "/runs/new/",
            data=launch | {"categories": ticked[:1000]},
        )
        ask("Run methods on all", "POST", "/runs/new/", data=launch | {"seed": 2})
        ask("The same again", "POST", "/runs/new/", data=launch | {"seed": 2})
        for title, path in PAGES.items():
            ask(title, "GET", path)
        ask("`GET /runs` of the API", "GET", "/api/runs", **api)
        ask("Cancel all", "POST", "/runs/cancel/", data=signed)
    finally:
        site.stop()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--categories", type=int, default=4000)
    parser.add_argument("--photos", type=int, default=5, help="in each category")
    parser.add_argument("--only", choices=["run", "requests"])
    args = parser.parse_args()
    with TemporaryDirectory() as scratch:
        photos = write_categories(args.data, Path(scratch, "photos"), args.categories, args.photos)
        site = Site(Path(scratch, "site"))
        table("Command", "Time", "CPU", "Largest process", "Database")
        time_command(site, "add", "add", photos)
        shutil.rmtree(photos)
        if args.only != "requests":
            time_command(site, "run", "run")
            time_command(site, "export picks", "export", "picks")
        if args.only != "run":
            time_requests(site)


if __name__ == "__main__":
    main()
