import hashlib
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from pipeline.jobs import scratch
from pipeline.jobs.supervisor import supervising
from pipeline.models import Import, PicksUpload
from pipeline.storage import disk
from tests.importing import pools, reasons, write, zipped
from tests.mock_web import picture
from tests.support import work_off

pytestmark = pytest.mark.django_db


def upload(client, files, **fields):
    sent = [SimpleUploadedFile(name, data) for name, data in files.items()]
    response = client.post("/add/", {"files": sent, **fields})
    work_off()
    return client.get(response.url).text


def send_batch(client, token, number, files):
    sent = [SimpleUploadedFile("file", data) for data in files.values()]
    fields = {"token": token, "number": number, "paths": list(files), "files": sent}
    return client.post("/add/batch/", fields)


def test_the_plain_form_adds_files_and_reports_as_text(admin_client):
    page = upload(admin_client, {"a.jpg": picture(1), "<i>.jpg": b"no"}, category="fox")
    assert pools() == {"fox": ["a.jpg"]}
    assert "&lt;i&gt;.jpg" in page
    assert "It is not a photo" in page


@pytest.mark.parametrize(
    ("data", "advice"),
    [
        (b"Rar!\x1a\x07\x01\0", "unpack it"),
        (b"8BPS\0\1", "save it as JPEG"),
        (b"\0\0\0 ftypisom\0\0\2\0isomiso2", "It is a video"),
        (b"BMW and other cars", "leave it out"),
    ],
)
def test_only_a_picture_is_told_to_be_saved_as_jpeg(admin_client, data, advice):
    upload(admin_client, {"a.jpg": picture(1), "other": data}, category="fox")
    assert advice in reasons(Import.objects.get())["other"]


def test_retry_is_the_main_button_only_where_it_can_help(admin_client):
    page = upload(admin_client, {"a.rar": b"Rar!\x1a\x07\x01\0"})
    assert "a.rar is not a zip or tar archive" in page
    assert re.findall(r'primary"[^>]*>([^<]+)', page) == ["Choose other files"]
    Import.objects.update(error=disk.FULL)
    page = admin_client.get(Import.objects.get().get_absolute_url()).text
    assert re.findall(r'primary"[^>]*>([^<]+)', page) == ["Retry"]


def ticked(response):
    return dict(re.findall(r'name="([\w-]+)" value="([\w-]+)" checked', response.text))


def test_a_refused_name_loses_no_files(admin_client):
    sent = [SimpleUploadedFile(f"{n}.jpg", picture(n)) for n in range(2)]
    refused = admin_client.post("/add/", {"files": sent, "category": "x" * 201})
    assert "2 files (0.jpg and 1.jpg)" in refused.text
    admin_client.post("/add/", ticked(refused) | {"batches": 1, "category": "fox"})
    work_off()
    assert pools() == {"fox": ["0.jpg", "1.jpg"]}


def test_a_form_of_one_file_keeps_it_through_every_refusal(admin_client):
    table = b"category,method,file\nfox,mine,a.jpg"
    form = {"file": SimpleUploadedFile("mine.csv", table)}
    for _ in range(2):
        form = ticked(admin_client.post("/runs/upload/", form | {"picks": 0}))
    assert admin_client.post("/runs/upload/", {"file-kept": "../x"}).status_code == 400
    assert admin_client.post("/runs/upload/", form).status_code == 302
    job = PicksUpload.objects.get()
    assert (job.file_name, job.sha256) == ("mine.csv", hashlib.sha256(table).hexdigest())


def test_several_archives_become_a_category_each(admin_client):
    archives = {f"{name}.zip": zipped({"a.jpg": picture(len(name))}) for name in ("fox", "hare")}
    upload(admin_client, archives)
    assert pools() == {"fox": ["fox.zip/a.jpg"], "hare": ["hare.zip/a.jpg"]}


def test_an_uploaded_manifest_finds_the_photos_that_came_with_it(admin_client):
    upload(admin_client, {"m.csv": b"category,file\nfox,a.jpg\nfox,b.jpg", "a.jpg": picture(1)})
    assert pools() == {"fox": ["a.jpg"]}
    assert "did not come with its manifest" in reasons(Import.objects.get())["b.jpg"]


def test_an_uploaded_manifest_cannot_name_the_servers_files(admin_client, tmp_path):
    own = write(tmp_path, {"a.jpg": picture(1)}) / "a.jpg"
    page = upload(admin_client, {"m.csv": f"category,file\nfox,{own}".encode()})
    assert "Line 2 of m.csv" in page
    assert pools() == {}


def test_an_upload_waits_for_every_batch_and_starts_once(admin_client):
    form = {"token": (token := scratch.new_token()), "batches": 2}
    for _ in range(2):
        send_batch(admin_client, token, 0, {"fox/a.jpg": picture(1)})
    assert "did not arrive" in admin_client.post("/add/", form).text
    send_batch(admin_client, token, 1, {"fox/a.jpg": picture(2)})
    assert admin_client.post("/add/", form).url == admin_client.post("/add/", form).url
    work_off()
    assert pools() == {"fox": ["fox/a (2).jpg", "fox/a.jpg"]}


def test_a_batch_cannot_leave_its_upload(admin_client):
    assert send_batch(admin_client, "../x", 0, {"a.jpg": b"x"}).status_code == 400
    assert send_batch(admin_client, scratch.new_token(), 0, {"../a.jpg": b"x"}).status_code == 400


def test_an_abandoned_upload_is_cleared_when_workers_next_start(admin_client):
    old, fresh = "1000000000-" + "0" * 16, scratch.new_token()
    for token in (old, fresh):
        send_batch(admin_client, token, 0, {"a.jpg": picture(1)})
    with supervising(0) as supervisor:
        supervisor.tend()
    assert (bool(scratch.names(old)), bool(scratch.names(fresh))) == (False, True)


def test_only_listed_server_folders_can_be_read(admin_client, tmp_path, settings):
    files = {"listed/a.jpg": picture(1), "other/b.jpg": picture(2)}
    write(tmp_path, files | {"listed/m.csv": "category,file\nfox,../other/b.jpg"})
    listed = tmp_path / "listed"
    (listed / "link").symlink_to(tmp_path / "other")
    (listed / "link.jpg").symlink_to(tmp_path / "other/b.jpg")

    def status(folder, inside=""):
        fields = {"folder": folder, "inside": inside, "category": "fox"}
        return admin_client.post("/add/folder/", fields).status_code

    assert status(listed) == 400
    settings.IMPORT_FOLDERS = [listed]
    assert status(tmp_path / "other") == 400
    assert {status(listed, path) for path in ("../other", "link", tmp_path / "other")} == {400}
    assert status(listed) == status(listed, "m.csv") == 302
    work_off()
    assert pools() == {"fox": ["a.jpg"]}


def test_a_search_from_the_form_shows_its_credit(web, admin_client):
    form = {"words": "fox", "service": "commons", "count": 3}
    url = admin_client.post("/add/search/", form).url
    assert "Searching" in admin_client.get(url).text
    work_off()
    assert "Ann &amp; Bo</a>, CC BY-SA 4.0" in admin_client.get(url).text


def test_researchers_may_read_a_report_but_add_nothing(admin_client, researcher_client):
    upload(admin_client, {"a.jpg": picture(1)})
    url = Import.objects.get().get_absolute_url()
    assert b"a.jpg,added" in b"".join(researcher_client.get(f"{url}report.csv"))
    for path in ("/add/", "/add/batch/", "/add/flowers/", f"{url}keep/", f"{url}discard/"):
        assert researcher_client.post(path).status_code == 403


def test_discarding_a_failed_import_frees_its_files(admin_client):
    assert "not a whole zip" in upload(admin_client, {"a.zip": b"PK\x03\x04 cut"})
    job = Import.objects.get()
    admin_client.post(f"{job.get_absolute_url()}discard/")
    assert (Import.objects.count(), scratch.names(job.token)) == (0, [])


def test_a_dropped_folder_goes_up_in_batches(live_server, page, admin_client, tmp_path):
    files = {f"{'fox' if n % 2 else '猫'}/{n}.jpg": picture(n) for n in range(210)}
    folder = write(tmp_path / "trip", files)
    session = {"name": "sessionid", "value": admin_client.cookies["sessionid"].value}
    page.context.add_cookies([session | {"url": live_server.url}])
    page.goto(f"{live_server.url}/add/")
    page.route("**/batch/", lambda route: route.abort(), times=1)
    dragged = {"items": [], "files": [str(folder)], "dragOperationsMask": 1}
    protocol = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        protocol.send(
            "Input.dispatchDragEvent", {"type": step, "x": 300, "y": 300, "data": dragged}
        )
    page.get_by_text("210 files chosen").wait_for()
    page.set_input_files("#files", {"name": "x.jpg", "mimeType": "image/jpeg", "buffer": b"x"})
    page.get_by_role("button", name="Remove x.jpg").click()
    page.fill("[name=category]", "(all)")
    page.click("#send")
    page.get_by_text("210 files (trip/)").wait_for()
    page.fill("[name=category]", "")
    page.click("#send")
    page.get_by_role("heading", name="Adding trip").wait_for()
    work_off()
    page.get_by_role("heading", name="Import of trip").wait_for()
    assert Import.objects.get().batches == 3
    assert {name: len(pool) for name, pool in pools().items()} == {"fox": 105, "猫": 105}
