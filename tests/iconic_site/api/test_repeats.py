from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection, connections
from django.db.models import QuerySet
from django.utils import timezone

from evaluation.models import Rehearsal
from evaluation.studies.options import create_from_options
from iconic_site.accounts.tokens import make_token
from iconic_site.api.photos import imports
from iconic_site.api.studies import making
from iconic_site.models import Reply
from pipeline.imports import sample
from pipeline.imports.sent import Sent
from pipeline.models import BoxImport, Import, PicksUpload, Run
from tests.importing import tarred, write
from tests.mock_web import picture
from tests.support import make_category, make_run, work_off

pytestmark = pytest.mark.django_db


@pytest.fixture
def listed(settings, tmp_path):
    """The body of a request that makes a new job each time, unless it has a key."""
    settings.IMPORT_FOLDERS = [write(tmp_path.resolve(), {"fox/1.jpg": picture(1)})]
    return {"path": str(tmp_path / "fox")}


def test_a_repeat_gets_the_first_reply_even_after_the_job_has_ended(api, listed):
    first = api.send("POST", "imports/server", listed, "a")
    work_off()
    again = api.send("POST", "imports/server", listed, "a")
    assert (again.status_code, again.json()) == (202, first.json())
    assert (again["Idempotent-Replayed"], Import.objects.count()) == ("true", 1)
    assert b"fox" in first.content
    assert b"fox" not in bytes(Reply.objects.get().body)
    api.send("POST", "imports/server", listed, "b")
    assert Import.objects.count() == 2


@pytest.mark.django_db(transaction=True)
def test_repeats_at_one_moment_make_one_job(api, listed):
    def send(_):
        try:
            return type(api)(api.token).send("POST", "imports/server", listed, "a").json()["id"]
        finally:
            connections.close_all()

    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(send, range(6))) == {Import.objects.get().pk}


def test_a_crash_between_the_work_and_its_record_leaves_neither(api, listed, monkeypatch):
    update = QuerySet.update

    def crash(rows, **fields):
        if rows.model is Reply:
            assert Import.objects.exists()
            raise SystemExit
        return update(rows, **fields)

    with monkeypatch.context() as patch:
        patch.setattr(QuerySet, "update", crash)
        with pytest.raises(SystemExit):
            api.send("POST", "imports/server", listed, "a")
    assert not Import.objects.exists()
    assert api.send("POST", "imports/server", listed, "a").status_code == 202
    assert Import.objects.count() == 1


@pytest.mark.parametrize(("path", "body"), [("imports/server", {"path": "x"}), ("uploads", None)])
def test_a_key_serves_one_request(api, listed, path, body):
    api.send("POST", "imports/server", listed, "a")
    reply = api.send("POST", path, body, "a")
    assert (reply.status_code, reply.json()["code"]) == (422, "key_reused")


def test_a_key_is_its_users_own_lasts_a_day_and_is_not_spent_on_a_refusal(
    api, listed, django_user_model
):
    assert api.send("POST", "imports/server", {"path": "/"}, "a").status_code == 422
    assert api.send("POST", "imports/server", listed, "a").status_code == 202
    other = django_user_model.objects.create_superuser("other")
    type(api)(make_token(other, "tests")).send("POST", "imports/server", listed, "a")
    Reply.objects.update(created=timezone.now() - timedelta(hours=25))
    api.send("POST", "imports/server", listed, "a")
    assert (Import.objects.count(), Reply.objects.count()) == (3, 1)


@pytest.mark.parametrize(
    ("path", "model", "files", "other"),
    [
        ("imports", Import, {"fox/1.jpg": picture(1)}, {"category": "wolf"}),
        ("picks", PicksUpload, {"ours/fox/1.jpg": picture(1)}, {"picks": 3}),
        (
            "box-imports",
            BoxImport,
            {"b.csv": b"file,x0,y0,x1,y1\n1.jpg,0,0,1,1"},
            {"subject": "sky"},
        ),
    ],
    ids=["photos", "picks", "boxes"],
)
def test_without_a_key_an_upload_still_starts_one_job(api, path, model, files, other):
    body = {"upload": api.upload(tar := tarred(files, "w"))}
    first = api.send("POST", path, body).json()
    work_off()
    assert api.send("POST", path, body).json()["id"] == first["id"] == model.objects.get().pk
    assert api.send("POST", path, body | other).json()["code"] == "upload_used"
    assert api.send("PUT", f"uploads/{body['upload']['id']}/0", tar).status_code == 409


def test_a_run_is_made_again_only_if_its_picks_could_differ(api):
    tulip = make_category("tulip", 6)

    def run(**choices):
        (job,) = api.send("POST", "runs", {"methods": ["random"], **choices}).json()
        work_off()
        return job["id"]

    first = run()
    assert run() == first
    assert run(seed=1) != first
    # Or else “random” would go on meaning the run with the other seed.
    assert (third := run()) == Run.objects.current().get().pk
    tulip.pool().filter(pk=tulip.pool()[0].pk).update(pooled=False)
    assert run() != third


@pytest.fixture
def rehearsal(api):
    """The address and body of a request to rehearse a study by a table."""
    tulip = make_category("tulip", 4)
    make_run(tulip, "mine", list(tulip.pool()), picks=3)
    table = f"category,file\ntulip,{tulip.pool()[0].source}"
    study = create_from_options("Mine")
    return f"studies/{study.pk}/rehearsals", {
        "truth": api.upload(tarred({"t.csv": table.encode()}, "w"))
    }


@pytest.mark.django_db(transaction=True)
def test_raters_wait_for_no_table_to_be_read_and_no_sample_to_be_drawn(api, rehearsal, monkeypatch):
    held = []

    def watch(owner, name):
        slow = getattr(owner, name)
        monkeypatch.setattr(
            owner, name, lambda *given: held.append(connection.in_atomic_block) or slow(*given)
        )

    watch(making, "read_truth")
    watch(making, "files_named")
    watch(Sent, "files_named")
    watch(imports, "launch_sample")
    monkeypatch.setattr(sample, "SAMPLE_PHOTOS", 1)
    table = api.upload(tarred({"t.csv": b"category,prompt,model,file\nfox,1,ours,1.jpg"}, "w"))
    for path, body in [
        ("image-tables", {"table": table, "of": "images"}),
        ("named-files", {"upload": table, "file": "t.csv", "of": "photos"}),
    ]:
        assert "1.jpg" in api.send("POST", path, body, path).text
    assert not Reply.objects.exists()  # such a list may be of a million files
    assert api.send("POST", *rehearsal, "a").status_code == 202
    assert api.send("POST", "imports/sample", None, "b").status_code == 202
    assert held == [False] * 4


def test_a_repeat_that_overtakes_a_slow_table_makes_one_rehearsal(api, rehearsal, monkeypatch):
    read_truth, replies = making.read_truth, []

    def overtaken(*given):
        monkeypatch.undo()
        replies.append(api.send("POST", *rehearsal, "a").json())
        work_off()
        return read_truth(*given)

    monkeypatch.setattr(making, "read_truth", overtaken)
    assert [api.send("POST", *rehearsal, "a").json()] == replies
    assert Rehearsal.objects.get().status == "done"
