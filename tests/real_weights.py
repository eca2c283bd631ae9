"""The networks' real weights, downloaded once into the user's own cache."""

import json
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

from pipeline.vision.networks.sources import DINOV2_SMALL, SIGLIP


@cache
def real_weights_folders():
    """By setting. The hub's client reads the environment once, so another process asks it."""
    environment = {name: value for name, value in os.environ.items() if name[:3] != "HF_"}
    environment |= json.loads(os.environ["USERS_WEIGHTS_SETTINGS"])
    found = subprocess.check_output(
        [sys.executable, "-m", "tests.real_weights"],
        env=environment,
        cwd=Path(__file__).parents[1],
        text=True,
    )
    return {setting: Path(folder) for setting, folder in json.loads(found).items()}


def fetch(source):
    folder = os.environ.get(source.setting)
    return source.fetch(Path(folder) if folder else None).parent


if __name__ == "__main__":
    print(json.dumps({source.setting: str(fetch(source)) for source in (DINOV2_SMALL, SIGLIP)}))
