"""A pool's start from its name, on both networks' real weights."""

import shutil

from tests.evaluation.kinds.cleanup.pool.support import begin, table
from tests.pipeline.methods.test_named import scene
from tests.support import category_of


def test_the_name_gives_the_first_guesses(transactional_db, real_weights, settings):
    subjects = ["balloon", "sailboat"] * 2
    files = [(f"{one}-{n}", scene(n, (one, 0.5 + 0.5j, 0.8))) for n, one in enumerate(subjects)]
    category_of("hot air balloon", files)
    study = begin(0)
    accepted = {row["image"] for row in table(study) if row["label"] == "1"}
    shutil.rmtree(settings.POOL_FEATURES)
    assert len(study.pools.get().looked) == 4
    assert accepted == {"balloon-0", "balloon-2"}
