import errno
from io import BytesIO

import pytest

from iconic_site.api import uploads
from iconic_site.api.photos import categories
from pipeline.models import Category, Import
from tests.importing import tarred
from tests.mock_web import picture
from tests.support import make_category, work_off

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "words"),
    [
        ("GET", "nothing/here", None, 404, "no such address"),
        ("GET", "", None, 404, "no such address"),
        ("GET", "runs/77", None, 404, "There is no run 77"),
        ("GET", f"runs/{2**63}", None, 422, "“id” is not valid"),
        ("GET", "runs/first", None, 422, "“id” is not valid"),
        ("GET", "photos?category=tulips", None, 404, "the closest are tulip"),
        ("GET", "photos?categroy=tulip", None, 422, "no parameter “categroy”"),
        ("GET", "photos?limit=1&limit=2", None, 422, "given 2 times"),
        ("GET", "photos?source=%00", None, 422, "NUL"),
        ("GET", "exports/embeddings", None, 409, "3 photos must be looked at"),
        ("GET", "exports/photos?method=full", None, 422, "leave it out"),
        ("GET", "exports/picks?format=npz", None, 422, "Only embeddings"),
        ("PUT", "runs", None, 405, "only GET, POST"),
        ("POST", "runs", "{", 400, "not JSON"),
        ("POST", "runs", "[" * 100_000, 400, "not JSON"),
        ("POST", "runs", b'{"methods": ["\xe9"]}', 400, "not JSON"),
        ("POST", "runs", "[]", 422, "must be a JSON object"),
        ("POST", "runs", {"method": ["full"]}, 422, "no field “method”"),
        ("POST", "runs", {"seed": "1"}, 422, "“seed” is not valid"),
        ("POST", "runs", {"seed": True}, 422, "“seed” is not valid"),
        ("POST", "runs", '{"seed": 1, "seed": 2}', 422, "twice"),
        ("POST", "runs", '{"methods": ["\\ud800"]}', 422, "surrogate"),
        ("POST", "runs", '{"parameters": {"picks": NaN}}', 422, "NaN"),
        ("POST", "runs", {"parameters": {"picks": 10**400}}, 422, "beyond"),
        ("POST", "runs", {"parameters": {"pick": 3}}, 422, "Cannot set “pick”"),
        ("POST", "runs", {"methods": ["best"]}, 422, "There is no method “best”"),
        ("POST", "runs", {"methods": ["x" * 3_000_000]}, 413, "send files as an upload"),
        ("POST", "imports/sample", {"count": 3}, 422, "takes no body"),
        ("POST", "imports", {}, 422, "“upload” is missing"),
        ("POST", "imports/server", {"path": "/"}, 422, "folders that the operator listed"),
        ("POST", "photos/delete", {"photos": [1, 9999]}, 404, "9999"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_refusal_is_a_sentence_with_a_fitting_status(api, method, path, body, status, words):
    make_category("tulip", 3)
    reply = api.send(method, path, body)
    assert (reply.status_code, set(reply.json())) == (status, {"detail", "code"})
    assert words in reply.json()["detail"]


def test_a_refusal_undoes_the_part_that_had_worked(api):
    tulip, _ = make_category("tulip", 1), make_category("sailboat", 1)
    path = f"categories/{tulip.pk}"
    assert api.send("PATCH", path, {"name": "rose", "shortlist_size": 0}).status_code == 422
    taken = api.send("PATCH", path, {"name": "Sailboat"})
    assert (taken.status_code, taken.json()["code"]) == (409, "name_taken")
    assert Category.objects.get(pk=tulip.pk).name == "tulip"


def test_a_server_path_must_lie_in_a_listed_folder_as_it_is_read(
    api, settings, tmp_path, monkeypatch
):
    settings.IMPORT_FOLDERS = [listed := tmp_path.resolve() / "listed"]
    (listed / "a/b").mkdir(parents=True)
    (listed / "link").symlink_to("a/b")
    monkeypatch.chdir(listed)
    monkeypatch.setenv("HOME", str(tmp_path))
    for path in ("~", f"{listed}/link/../..", f"{listed}/{'x' * 300}"):
        assert api.send("POST", "imports/server", {"path": path}).status_code == 422
    assert api.send("POST", "imports/server", {"path": f"{listed}/link"}).status_code == 202


class Unread(BytesIO):
    def read(self, *size):
        raise AssertionError("the body was read")


def test_a_login_counts_for_nothing_and_a_strangers_body_is_not_read(admin_client):
    assert admin_client.get("/api/me").status_code == 401
    body = {"wsgi.input": Unread(), "CONTENT_LENGTH": "9000", "CONTENT_TYPE": "multipart/form-data"}
    reply = admin_client.generic("POST", "/api/runs", **body)
    assert (reply.status_code, reply["WWW-Authenticate"]) == (401, "Bearer")


@pytest.mark.parametrize(
    ("fault", "status"), [(OSError(errno.ENOSPC, "full"), 507), (KeyError("secret"), 500)]
)
def test_the_sites_own_faults_have_the_same_shape(api, monkeypatch, fault, status):
    def fail(*arguments):
        raise fault

    monkeypatch.setattr(categories, "edit_category", fail)
    reply = api.send("PATCH", f"categories/{make_category('tulip', 1).pk}", {"group": "plants"})
    assert (reply.status_code, set(reply.json())) == (status, {"detail", "code"})
    assert "secret" not in reply.text


def test_pages_stay_right_while_rows_come_and_go(api):
    made = [Category.objects.create(name=name) for name in "abcde"]
    first = api.send("GET", "categories?limit=2").json()
    made[0].delete()
    made[1].delete()
    Category.objects.create(name="f")
    second = api.send("GET", f"categories?limit=4&after={first['next']}").json()
    assert [one["name"] for one in first["items"] + second["items"]] == list("abcdef")
    assert second["next"] is None


TAR = tarred({"fox/1.jpg": picture(1), "fox/2.jpg": picture(2)}, "w")
SECOND_HEADER = TAR.index(b"fox/2.jpg")


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (TAR[:SECOND_HEADER], "not a whole, plain tar"),
        (TAR[: SECOND_HEADER + 600], "not a whole, plain tar"),
        (TAR.replace(b"fox/2.jpg", b"fox/3.jpg"), "not a whole, plain tar"),
        (picture(1), "give one file a `name`"),
        (tarred({"link.jpg": "elsewhere.jpg"}, "w"), "no plain file"),
        (tarred({"../1.jpg": picture(1)}, "w"), "leads outside"),
    ],
    ids=range(6),
)
def test_a_batch_is_kept_whole_or_not_at_all(api, body, words):
    upload = api.upload(TAR)
    assert words in api.send("PUT", f"uploads/{upload['id']}/1", body).json()["detail"]
    reply = api.send("POST", "imports", {"upload": upload | {"batches": 2}})
    assert "did not arrive" in reply.json()["detail"]


def test_a_body_that_ends_early_or_cannot_fit_is_refused(api, monkeypatch):
    path = f"/api/uploads/{api.upload()['id']}/0?name=1.jpg"
    short = {"wsgi.input": BytesIO(b"half"), "CONTENT_LENGTH": "8"}
    assert api.generic("PUT", path, **short).status_code == 400
    huge = {"wsgi.input": Unread(), "CONTENT_LENGTH": str(10**17)}
    assert api.generic("PUT", path, **huge).status_code == 507


def test_a_file_larger_than_memory_should_hold_goes_by_the_disk(api, monkeypatch):
    monkeypatch.setattr(uploads, "PACK_BYTES", 100)
    upload = api.upload()
    assert api.send("PUT", f"uploads/{upload['id']}/0?name=a.tar", TAR).status_code == 204
    job = api.send("POST", "imports", {"upload": upload | {"batches": 1}}).json()
    work_off()
    assert api.send("GET", f"jobs/{job['id']}").json()["result"]["added"] == 2
    assert Import.objects.count() == 1


def test_the_docs_page_names_every_endpoint_and_loads_nothing_from_elsewhere(client):
    page = client.get("/api/docs").text
    paths = client.get("/api/openapi.json").json()["paths"]
    names = [one["operationId"] for methods in paths.values() for one in methods.values()]
    assert len(set(names)) == len(names) > 40
    assert [name for name in names if f'id="{name}"' not in page] == []
    assert 'src="http' not in page
    assert 'href="http' not in page
