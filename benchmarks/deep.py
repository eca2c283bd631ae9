"""Judge `deep` through the real commands, with models that never saw the judged pools.

python -m benchmarks.deep [DATA] [--models FOLDER]

Each model is fitted without any photo of three pools, and runs on those three.
"""

import argparse
import csv
import json
import os
from collections import Counter
from importlib.util import module_from_spec, spec_from_file_location
from itertools import compress
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType

import django
import numpy as np
from scipy.cluster.vq import kmeans2, vq

from benchmarks.quality import ROOT, python
from pipeline.vision.deep.arrays import unit
from pipeline.vision.deep.fitting import fit
from pipeline.vision.deep.model import Model
from pipeline.vision.networks.dinov2 import Network
from pipeline.vision.networks.sources import DINOV2_SMALL
from pipeline.vision.overlap import iou

FOLDS = [
    ["aeroplane", "bird", "bottle"],  # holds both senses of "hawk"
    ["car", "sheep", "pottedplant"],
    ["chair", "cow", "boat"],
    ["dog", "horse", "bicycle"],
]
FITTED_LAYOUTS = 500
EDGES = ("x0", "y0", "x1", "y1")
BOXES = """import json; from pipeline.models import Run
print(json.dumps(list(Run.objects.latest("pk").layouts.values_list("photo__source", *%r))))"""

Rows = list[dict[str, str]]


def read(file: Path) -> Rows:
    return list(csv.DictReader(file.read_text(encoding="utf-8").splitlines()))


class Training:
    """The photos that the shipped model is fitted on, and their features."""

    def __init__(self, data: Path) -> None:
        os.environ["DJANGO_SETTINGS_MODULE"] = "iconic_site.settings"
        django.setup()
        from pipeline.training.deep import measure, read_photos

        self.photos = read_photos([data / "boxes.csv", data / "layouts.csv"])
        for row in read(data / "layouts.csv")[FITTED_LAYOUTS:]:
            del self.photos[(data / row["file"]).resolve()]
        self.network = Network(DINOV2_SMALL.fetch(None))
        self.glances, self.closes = measure(self.network, list(self.photos))

    def fit_without(self, files: set[Path]) -> Model:
        kept = np.array([file not in files for file in self.photos])
        objects = list(compress(self.photos.values(), kept))
        return fit(objects, self.glances[kept], self.closes[kept], self.network.signature)


def files_of(data: Path, manifest: Rows, categories: list[str]) -> set[Path]:
    return {(data / row["file"]).resolve() for row in manifest if row["category"] in categories}


def prepare(data: Path, models: Path) -> None:
    """Fit the held-out models, and make the k-means recipe's picks from the same features."""
    training, manifest, recipe = Training(data), read(data / "pools.csv"), []
    index = {file: row for row, file in enumerate(training.photos)}
    for number, fold in enumerate(FOLDS):
        training.fit_without(files_of(data, manifest, fold)).save(models / f"{number}.npz")
        for category in fold:
            files = [row["file"] for row in manifest if row["category"] == category]
            tokens = unit(training.glances[[index[(data / file).resolve()] for file in files], 0])
            centres, _ = kmeans2(tokens, 20, minit="++", rng=0)
            recipe += [{"category": category, "source": files[i]} for i in vq(centres, tokens)[0]]
    (models / "k-means.json").write_text(json.dumps(recipe))


def load_judge(data: Path) -> ModuleType:
    spec = spec_from_file_location("judge", data.parent / "judge.py")
    spec.loader.exec_module(judge := module_from_spec(spec))
    return judge


class Site:
    """A new data folder that holds these rows of a manifest."""

    def __init__(self, folder: Path, data: Path, rows: Rows) -> None:
        self.folder = folder
        for row in rows:
            copy = folder / "photos" / row["file"]
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes((data / row["file"]).read_bytes())
        manifest = folder / "photos" / "pool.csv"
        lines = [f"{row['category']},{row['file']}" for row in rows]
        manifest.write_text("\n".join(["category,file", *lines]))
        self.iconic("add", manifest)

    def iconic(self, *arguments: object, model: Path | str = "") -> str:
        os.environ.update(ICONIC_DATA_DIR=str(self.folder / "site"), ICONIC_DEEP_MODEL=str(model))
        return python(ROOT / "manage.py", *arguments)

    def picks(self, models: Path, *categories: str) -> Rows:
        for number, fold in enumerate(FOLDS):
            chosen = [name for name in categories if name in fold or (name, number) == ("hawk", 0)]
            if chosen:
                self.iconic("run", *chosen, "--method=deep", model=models / f"{number}.npz")
        return list(csv.DictReader(self.iconic("export", "picks").splitlines()))


def judge_pools(data: Path, models: Path, scratch: Path) -> None:
    judge = load_judge(data)
    manifest, names = read(data / "pools.csv"), [name for fold in FOLDS for name in fold]
    picks = {
        "k-means recipe": json.loads((models / "k-means.json").read_text()),
        "deep": Site(scratch / "together", data, manifest).picks(models, *names),
        "deep, each category alone": [],
    }
    for name in names:
        site = Site(scratch / name, data, [row for row in manifest if row["category"] == name])
        picks["deep, each category alone"] += site.picks(models, name)
    rows = [row | {"method": method} for method, chosen in picks.items() for row in chosen]
    print("| Picks | Relevant | Good | Whole |\n|---|---|---|---|")
    for method, figures in judge.score(rows, data, "pools.csv").items():
        print(f"| {method} |", *(f"{figures[measure]:.3f} |" for measure in judge.MEASURES))


def count_senses(data: Path, models: Path, scratch: Path) -> None:
    pool = [row for row in read(data / "senses.csv") if row["category"] == "hawk"]
    senses = {r["file"]: r["sense"] for r in read(data / "truth.csv") if r["category"] == "hawk"}
    picks = Site(scratch / "hawk", data, pool).picks(models, "hawk")
    counts = Counter(senses.get(pick["source"], "neither") for pick in picks)
    print("| Picks for hawk |", ", ".join(f"{n} {sense}" for sense, n in counts.items()), "|")


def judge_boxes(data: Path, scratch: Path) -> None:
    rows = read(data / "layouts.csv")[FITTED_LAYOUTS:]
    truth = {row["file"]: [float(row[edge]) for edge in EDGES] for row in rows}
    site = Site(scratch / "layouts", data, [row | {"category": "layouts"} for row in rows])
    for label, count in (("glance", 1), ("defaults", None), ("close look", len(rows))):
        options = [f"--set=shortlist={count}", "--set=picks=1"] if count else []
        site.iconic("run", "--method=deep", *options)
        boxes = json.loads(site.iconic("shell", "-v0", "-c", BOXES % (EDGES,)))
        total = sum(iou(np.array(box), np.array(truth[source])) for source, *box in boxes)
        print(f"| Box IoU, {label} | {total / len(boxes):.3f} on {len(boxes)} photos |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", nargs="?", type=Path, default=ROOT.parent / "shared" / "data")
    parser.add_argument("--models", type=Path, help="a folder that keeps the fitted models")
    args = parser.parse_args()
    with TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ["ICONIC_DATA_DIR"] = str(scratch / "fitting")
        models = (args.models or scratch).resolve()
        if not (models / "k-means.json").exists():
            models.mkdir(exist_ok=True)
            prepare(args.data, models)
        judge_pools(args.data, models, scratch)
        print("\n| Measure | Result |\n|---|---|")
        count_senses(args.data, models, scratch)
        judge_boxes(args.data, scratch)


if __name__ == "__main__":
    main()
