"""Commands as a script meets them."""

import pytest
import requests

from iconic_site import environment
from pipeline.errors import NO_MEMORY, UserError
from pipeline.imports.launch import launch_path
from pipeline.models import Category, Import
from tests.support import make_category, write_photos


def test_names_are_utf_8_in_an_ascii_locale(commands):
    make_category("猫", 1, "tulip")
    commands.environment |= {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert "\n猫,tulip-001.jpg," in commands.run("export", "photos", "--category", "猫").stdout


def test_an_unwritable_output_is_refused_before_the_work(commands, tmp_path):
    result = commands.run("add", tmp_path, "--report", tmp_path / "no" / "r.csv", check=False)
    assert "name a file in a folder that exists" in result.stderr
    assert not Import.objects.exists()


def test_start_finishes_an_interrupted_import_instead_of_drawing_a_sample(commands, tmp_path):
    launch_path(write_photos(tmp_path, ["tulip"], 3))
    commands.serve("--workers", 1, command="start")
    assert "/join/" in commands.server.stdout.readline()
    assert list(Category.objects.values_list("name", "is_sample")) == [("tulip", False)]


@pytest.mark.parametrize(("host", "status"), [("127.0.0.1", 400), ("0.0.0.0", 200)])
def test_other_names_are_answered_only_when_serving_on_every_address(commands, host, status):
    commands.serve("--host", host, "--workers", 0)
    reply = requests.get(f"{commands.url}/login/", headers={"Host": "laptop.local"})
    assert reply.status_code == status


@pytest.mark.parametrize(
    ("given", "origin"),
    [
        ("https://Bücher.example:443/", "https://xn--bcher-kva.example"),
        ("http://bücher:8000", "http://xn--bcher-kva:8000"),
        ("http://[::1]:8000", "http://[::1]:8000"),
    ],
)
def test_the_public_address_is_written_as_browsers_send_it(monkeypatch, given, origin):
    monkeypatch.setenv("ICONIC_PUBLIC_URL", given)
    assert environment.public_url() == origin


@pytest.mark.parametrize("given", ["http://a b.org", "http://me@a.org", "http://a.org/x", "a.org"])
def test_a_public_address_that_cannot_work_is_refused(monkeypatch, given):
    monkeypatch.setenv("ICONIC_PUBLIC_URL", given)
    with pytest.raises(UserError, match="ICONIC_PUBLIC_URL is not an address"):
        environment.public_url()


@pytest.mark.parametrize(
    "fault",
    ["bytearray(2**60)", "__import__('numpy').ones(2**57)", "raise RuntimeError('bad_alloc')"],
)
def test_running_out_of_memory_ends_in_one_sentence(commands, fault):
    result = commands.run("shell", "--command", fault, check=False)
    assert (result.returncode, result.stderr) == (1, f"Error: {NO_MEMORY}\n")
