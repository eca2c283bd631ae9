import sqlite3

import pytest
from django.db import OperationalError

from iconic_site import environment
from pipeline.errors import UserError
from pipeline.jobs import queue
from pipeline.models import Category
from pipeline.storage import disk
from tests.support import Site

READERS = {
    "ICONIC_PUBLIC_URL": environment.public_url,
    "DATABASE_URL": environment.postgres,
    "REDIS_URL": environment.redis_url,
    "ICONIC_S3_URL": environment.bucket,
}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ICONIC_PUBLIC_URL", "study.example.org"),
        ("ICONIC_PUBLIC_URL", "https://example.org/iconic"),
        ("DATABASE_URL", "mysql://me:hunter2@host/iconic"),
        ("DATABASE_URL", "postgres://me:hunter2@host:port/iconic"),
        ("DATABASE_URL", "postgres://me:hunter2@host"),
        ("REDIS_URL", "localhost:6379"),
        ("REDIS_URL", "redis://:hunter2@host/0?colour=red"),
        ("ICONIC_S3_URL", "s3://bucket"),
        ("ICONIC_S3_URL", "https://s3.example.org"),
    ],
)
def test_unusable_address_is_refused_without_being_repeated(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(UserError, match=f"^{name} .* write it like") as refusal:
        READERS[name]()
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "value", "extra"),
    [("DATABASE_URL", "postgres://host/db", "postgres"), ("ICONIC_S3_URL", "http://host/b", "s3")],
)
def test_missing_extra_is_named(monkeypatch, name, value, extra):
    monkeypatch.setenv(name, value)
    monkeypatch.setattr(environment, "find_spec", lambda module: None)
    with pytest.raises(UserError, match=f"needs the {extra} extra"):
        READERS[name]()


@pytest.mark.parametrize(
    ("name", "value"), [("ICONIC_WEB_TIMEOUT", "20s"), ("ICONIC_ALLOWED_NETWORKS", "10.1.0.0/99")]
)
def test_a_web_setting_that_cannot_work_is_named_at_once(tmp_path, name, value):
    result = Site(tmp_path, **{name: value}).run("login", check=False)
    assert (result.returncode, name in result.stderr, result.stderr.count("\n")) == (1, True, 1)


def test_public_address_is_read_as_people_type_it(monkeypatch):
    monkeypatch.setenv("ICONIC_PUBLIC_URL", " HTTPS://Study.Example.org:443/ ")
    assert environment.public_url() == "https://study.example.org"


def test_deployment_check_is_clean_with_an_https_address(tmp_path):
    site = Site(tmp_path, ICONIC_PUBLIC_URL="https://study.example.org")
    said = site.run("check", "--deploy", "--fail-level", "WARNING").stdout
    assert "no issues (0 silenced)" in said


def test_health_names_the_part_that_fails(db, client):
    response = client.get("/health")
    failing = [name for name, state in response.json().items() if state != "ok"]
    assert not queue.queue_answers()
    assert (response.status_code, failing) == (503, ["status", "queue"])


def test_visitor_is_told_of_a_full_disk_and_the_reserve_makes_room(admin_client, monkeypatch):
    def fill(*args, **options):
        database = sqlite3.connect(":memory:")
        try:
            database.executescript("PRAGMA max_page_count=1; CREATE TABLE t (x)")
        except sqlite3.OperationalError as error:
            raise OperationalError from error

    category = Category.objects.create(name="tulip")
    disk.hold_reserve()
    monkeypatch.setattr(Category, "save", fill)
    response = admin_client.post(f"/categories/{category.pk}/edit/", {"name": "rose"})
    assert (response.status_code, "disk is full" in response.text) == (507, True)
    assert not disk.reserve_file().exists()
