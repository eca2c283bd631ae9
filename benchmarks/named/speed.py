"""Time `named` on a large pool, beside zero-shot SigLIP under `transformers`.

python -m benchmarks.named.speed [DATA] --peer PYTHON [--photos N]

PYTHON has torch and transformers. Its cost is the same for every photo, so it reads only a few.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.named.zero_shot import ask
from benchmarks.quality import ROOT
from benchmarks.scale.bench import Bench

PEER_PHOTOS = {"float32": 48, "bfloat16": 160}
LOOKS = "SELECT count(*) FROM pipeline_measurement WHERE key LIKE 'look % head'"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", nargs="?", type=Path, default=ROOT.parent / "shared" / "data")
    parser.add_argument("--peer", required=True, metavar="PYTHON")
    parser.add_argument("--photos", type=int, default=10_000)
    args = parser.parse_args()
    with TemporaryDirectory() as scratch:
        bench = Bench(args.data, Path(scratch), Path(scratch), args.photos)
        folder, site = bench.photos(args.photos), bench.site()
        print("| What | CPU, s | Wall, s | Memory, MB | Looks so far |\n|---|---|---|---|---|")
        for dtype, count in PEER_PHOTOS.items():
            seconds = ask(args.peer, sorted(folder.iterdir())[:count], ["dog"], dtype)["seconds"]
            print(f"| `transformers` in {dtype} | {seconds / count * args.photos:.0f} | | | |")
        for name in ("dog", "bicycle"):
            site.run("add", folder, f"--category={name}")
        for name in ("dog", "bicycle", "dog"):
            cost = site.cost("run", name, "--method=named")
            with site.database() as database:
                [looks] = database.execute(LOOKS).fetchone()
            print(f"| {name} | {cost.cpu:.0f} | {cost.wall:.0f} | {cost.megabytes:.0f} | {looks} |")


if __name__ == "__main__":
    main()
