import json
import re
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pytest
from django.urls import reverse

from evaluation.crowd import assignments
from evaluation.kinds import kind_of
from evaluation.kinds.cleanup.guesses import GUESS
from evaluation.models import Guesses, Pool
from evaluation.studies.withdraw import erase_from_studies
from pipeline.models import Category
from tests.deep_support import COLOURS, block, tiny_deep
from tests.evaluation.kinds.support import (
    add_photo,
    download,
    launch,
    marked,
    newcomer,
    rows,
    unzipped,
    work,
)
from tests.support import make_run, work_off


def page_of(client, study, query=""):
    return client.get(f"/studies/{study.pk}/results/{query}")


def rule(client, study, item, ruling):
    client.post(reverse("evaluation:overrule", args=[study.pk, item.pk]), {"ruling": ruling})


@pytest.fixture
def pool(transactional_db, settings):
    """Red and blue blocks, of which a rater has seen one page and ticked the red ones."""
    settings.DEEP_WEIGHTS, settings.DEEP_MODEL = tiny_deep()
    rng = np.random.default_rng(0)
    for number in range(100):
        colour = ("red", "blue")[number % 2]
        block(COLOURS[colour], True, rng)[0].save(file := BytesIO(), "PNG")
        add_photo("red", f"{colour}{number}", file.getvalue())
    study = launch("cleanup", take="pool", categories=list(Category.objects.all()), quota=1)
    work_off()
    names, page = dict(study.items.values_list("pk", "name")), assignments.resume(newcomer(study))
    assignments.submit(page, [int(names[item].startswith("red")) for item in page.order])
    kind_of(study).catch_up(study)
    return study


def test_a_dataset_says_which_labels_are_the_models_and_what_is_proven(pool):
    files, audit = unzipped(pool, "imagefolder"), Pool.objects.get().audits.last()
    table, card = rows(files["train/metadata.csv"]), files["README.md"].decode()
    labels = [row for row in rows(download(pool, "labels")) if row["status"] == "accepted"]
    deciders = {row["image"]: row["decided_by"] for row in labels}
    assert {row["source"]: row["decided_by"] for row in table} == deciders
    assert {(row["decided_by"], row["votes"]) for row in table} == {("people", "1"), ("model", "0")}
    guessed = list(deciders.values()).count("model")
    assert f"A model decided {guessed} of the {len(table)} labels." in card
    assert "wanted are not proven for “red”" in card
    low, proven = re.search(r"\| red \| 100 \| 40 \|.*?\((\S+) to.*\| (\S+) \|", card).groups()
    assert (0 <= audit.precision_low - float(low) < 0.001, proven) == (True, "**No**")

    coco = json.loads(download(pool, "annotations"))
    assert {one["source"]: one["labels"][0]["decided_by"] for one in coco["images"]} == deciders
    (recorded,) = coco["info"]["audit"]
    assert [recorded] == json.loads(files["audit.json"])
    assert (recorded["recall_low"], recorded["accepted"]) == (audit.recall_low, len(table))


def test_peoples_slips_are_shown_beside_the_models_close_calls(pool, admin_client):
    seen = set(pool.answers().get().order)
    guesses = np.frombuffer(Guesses.objects.get().records, GUESS).copy()
    unseen = [at for at, item in enumerate(guesses["item"]) if item not in seen]
    slip = pool.items.filter(pk__in=seen, name__startswith="red").first()
    guesses["chance"] = 0.99
    guesses["chance"][guesses["item"] == slip.pk] = 0.9
    guesses["chance"][unseen[:21]] = np.linspace(0.4, 0.6, 21)
    guesses["label"][unseen[:21]] = [False, *[True] * 20]
    Guesses.objects.update(records=guesses.tobytes())

    def doubted():
        return [item for item, _ in page_of(admin_client, pool).context["doubted"]]

    first, second, *_ = shown = doubted()
    assert [item.pk for item in shown] == [*guesses["item"][unseen[1:12]], slip.pk]
    rule(admin_client, pool, first, "reject")
    rule(admin_client, pool, second, "accept")
    assert not {first, second} & set(doubted())
    table = rows(unzipped(pool, "imagefolder")["train/metadata.csv"])
    deciders = {row["source"]: row["decided_by"] for row in table}
    assert (deciders.get(first.name), deciders[second.name]) == (None, "admin")


@pytest.fixture
def twice(transactional_db):
    """Photo 1 is accepted in both categories, and photo 2 in neither."""
    for category, shades in {"cat": (0, 1, 2), "dog": (1, 2, 3)}.items():
        photos = [add_photo(category, f"{n}.jpg", marked(shade=80 * n)) for n in shades]
        make_run(photos[0].category, "mine", photos)
    work(study := launch("cleanup", quota=1), lambda name: int(name != "2.jpg"))
    return study


def test_a_photo_in_two_classes_is_told_of_until_one_is_rejected(twice, admin_client):
    page = page_of(admin_client, twice, "?twice=1")
    assert "1 photo is accepted in two classes" in page.text
    (cat, _), (dog, _) = page.context["twice_photos"]
    assert (cat.name, dog.name, dog.category.name) == ("1.jpg", "1.jpg", "dog")
    assert "- 1.jpg (cat, dog)" in unzipped(twice, "coco")["README.md"].decode()
    rule(admin_client, twice, dog, "reject")
    assert "two classes" not in page_of(admin_client, twice).text
    assert "two classes" not in unzipped(twice, "coco")["README.md"].decode()


def test_a_split_download_shows_its_notices_until_a_photo_is_erased(twice, researcher_client):
    url = f"/studies/{twice.pk}/export/coco.zip"
    refusal = researcher_client.post(url, {"split": "80/30"}, follow=True)
    assert "add up to 100" in refusal.text
    job = researcher_client.post(url, {"split": "50/0/50", "seed": "3"}).url
    assert researcher_client.post(url).url != job
    work_off()
    assert "1.jpg (cat, dog)" in researcher_client.get(job).text
    archive = ZipFile(BytesIO(researcher_client.get(f"{job}file/").getvalue()))
    assert "annotations/test.json" in archive.namelist()
    assert (
        "50/0/50 into train, validation and test, with seed 3" in archive.read("README.md").decode()
    )
    erase_from_studies(twice.items.filter(name="1.jpg").first().image)
    assert "1.jpg" not in researcher_client.get(job).text
