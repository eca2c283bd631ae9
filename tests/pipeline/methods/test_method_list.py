import re
import subprocess
import sys
from pathlib import Path

import numpy as np
from django.core.management import call_command

from pipeline.jobs.stages import stages_of
from pipeline.methods import METHODS
from pipeline.models import Run
from pipeline.runs import find_methods, launch_runs
from pipeline.storage.photos import read_original
from pipeline.vision.decode import decode
from tests.support import make_category, work_off

ARCHITECTURE = Path(__file__).parents[3] / "docs" / "architecture.md"
FIRST_RELEASE_STAGES = {
    "deep": ["Weights (MB)", "Glance", "Shortlist", "Close look", "Picks and clusters"],
    "full": ["Composition", "Ranking", "Appearance", "Similarity", "Filter and clusters"],
    "shape": ["Draw", "Appearance", "Similarity", "Clusters"],
    "typical": ["Colours", "Aspects"],
}


def test_the_manuals_example_of_a_method_gives_its_picks(admin_client, monkeypatch, capsys):
    section = ARCHITECTURE.read_text().partition("## Adding a method")[2]
    exec(re.search(r"```python\n(.*?)```", section, re.S)[1], example := {})
    monkeypatch.setitem(METHODS, "bright", example["METHOD"])
    tulips = make_category("tulip", 14)
    [run] = launch_runs([tulips], find_methods(["bright"]))
    work_off(run)

    def brightness(photo):
        return np.mean(decode(read_original(photo.image.sha256), at_least=64))

    brightest = sorted(tulips.pool(), key=brightness, reverse=True)[:10]
    assert [pick.photo for pick in run.picks()] == brightest
    assert "The brightest photos." in admin_client.get(run.get_absolute_url()).text
    call_command("export", "picks")
    assert f"tulip,bright,1,{brightest[0].source}," in capsys.readouterr().out


def test_stages_keep_their_places_because_unfinished_runs_hold_them():
    stages = {name: [stage.name for stage in stages_of(Run(method=name))] for name in METHODS}
    assert stages.items() >= FIRST_RELEASE_STAGES.items()


def test_loading_the_methods_imports_no_heavy_library():
    code = "import sys, django; django.setup(); import pipeline.methods; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "pipeline.methods.deep.selection" in loaded
    assert not loaded & {
        "scipy",
        "cv2",
        "numba",
        "onnx",
        "onnxruntime",
        "huggingface_hub",
        "kmedoids",
    }
