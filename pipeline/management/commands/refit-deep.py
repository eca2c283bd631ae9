from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from pipeline.management import base


class Command(base.Command):
    help = "Fit deep's model to labelled boxes. ICONIC_DEEP_MODEL then names the file to use."
    migrates = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "tables",
            nargs="+",
            type=Path,
            metavar="TABLE",
            help="a row for each object: file,x0,y0,x1,y1 and, where known, label and truncated",
        )
        parser.add_argument("--output", type=base.output_file, required=True, metavar="FILE")
        base.add_encoding_argument(parser)

    def handle(self, *args: Any, tables: list[Path], output: Path, **options: Any) -> None:
        from pipeline.training.deep import measure, read_photos
        from pipeline.vision.deep.fitting import fit, training_pools
        from pipeline.vision.networks.dinov2 import Network
        from pipeline.vision.networks.sources import DINOV2_SMALL

        photos = read_photos(tables, self.say, options["encoding"])
        pools = training_pools(list(photos.values()))  # refuses too few before the slow part
        network = Network(DINOV2_SMALL.fetch(settings.DEEP_WEIGHTS))
        glances, closes = measure(network, list(photos))
        fit(list(photos.values()), glances, closes, network.signature).save(output)
        self.say(
            f"Fitted on {len(photos):,} photos and {len(pools)} labels. "
            f"To use it, set ICONIC_DEEP_MODEL={output.resolve()}"
        )
