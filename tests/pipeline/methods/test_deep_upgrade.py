"""What the first release wrote for `deep` still serves.

It made the files in `first_release/`: the model of `tiny_deep`, and the output of the stage
"Shortlist" for twelve drawn tulips, with `picks=3` and `shortlist=6`.
"""

import hashlib
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest

from pipeline.errors import UserError
from pipeline.jobs import execution
from pipeline.methods import METHODS
from pipeline.methods.deep.model import SHIPPED, model_version
from pipeline.models import Measurement
from pipeline.runs import launch_runs
from pipeline.vision.deep.model import load_model
from tests.deep_support import write_weights
from tests.support import make_category, work_off

MODEL = Path(__file__).parent / "first_release" / "deep_model.npz"
SHORTLIST = MODEL.with_name("deep_shortlist.npz")


def test_the_shipped_model_has_the_numbers_and_the_version_of_the_first_release(settings):
    settings.DEEP_MODEL = None
    with np.load(SHIPPED) as saved:
        numbers = b"".join(saved[name].tobytes() for name in sorted(saved))
    assert hashlib.sha256(numbers).hexdigest()[:16] == "fea530c856ce87fe"
    assert model_version() == "2c196ae9a85b"


def test_a_model_with_one_other_number_has_another_version(settings, tmp_path):
    model = load_model(SHIPPED)
    model.close_scorer.whole[0] += 1
    model.save(tmp_path / "other.npz")
    settings.DEEP_MODEL = tmp_path / "other.npz"
    assert model_version() != "2c196ae9a85b"


def test_unnamed_arrays_get_their_names(tmp_path):
    load_model(MODEL).save(tmp_path / "named.npz")
    old, new = np.load(MODEL), np.load(tmp_path / "named.npz")
    assert len(new) == len(old)
    # Arrays of one shape could be swapped without any error.
    for index, name in {
        0: "glance.heads.hidden",
        4: "glance.token_whitening.mean",
        7: "glance.patch_whitening.matrix",
        8: "glance.scorer.prominent",
        10: "close.heads.hidden",
        19: "close.scorer.whole",
    }.items():
        assert np.array_equal(new[name], old[f"arr_{index}"])


@pytest.mark.parametrize(("file", "name"), [(MODEL, "arr_19"), (SHIPPED, "close.heads.output")])
def test_a_model_that_lacks_an_array_is_refused(tmp_path, file, name):
    arrays = dict(np.load(file))
    del arrays[name]
    np.savez(tmp_path / "model.npz", **arrays)
    with pytest.raises(UserError, match="is not a model for deep"):
        load_model(tmp_path / "model.npz")


def test_its_model_and_shortlist_give_the_picks_that_it_gave(db, settings, tmp_path):
    settings.DEEP_WEIGHTS, settings.DEEP_MODEL = write_weights(tmp_path).parent, MODEL
    tulips, parameters = make_category("tulip", 12), {"deep": {"picks": 3, "shortlist": 6}}
    [run] = launch_runs([tulips], [METHODS["deep"]], parameters=parameters)
    while chunk := run.chunks.filter(status="waiting", stage__lte=2).first():
        execution.perform(chunk.pk, "test")
    images = list(tulips.pool().values_list("image", flat=True))  # Ids differ between databases.
    np.savez(output := BytesIO(), **{**np.load(SHORTLIST), "images": images})
    assert run.chunks.filter(stage=2).update(output=output.getvalue()) == 1

    work_off(run)
    assert [pick.photo.position for pick in run.picks()] == [3, 5, 10]
    keys = set(Measurement.objects.values_list("key", flat=True))
    assert keys == {"deep 4ae33383188a 7 6", "deep 4ae33383188a 16 32"}
