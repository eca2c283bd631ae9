"""The launch form, `iconic start` and `iconic run` lead users to the best method."""

import os
import pty
import sys
import time
from contextlib import contextmanager

import pytest

from iconic_site.deletion.launch import launch_deletion
from iconic_site.management.downloads import agree_downloads
from iconic_site.management.missing_runs import launch_where_best
from pipeline.methods import METHODS
from pipeline.models import Category, Run
from pipeline.vision.networks.sources import DINOV2_SMALL, SIGLIP
from tests.deep_support import tiny_deep
from tests.support import make_category, make_run, work_off, write_photos

PAPERS = ["full", "shape", "random"]


@pytest.fixture
def deep(db, settings):
    settings.DEEP_WEIGHTS, settings.DEEP_MODEL = tiny_deep()
    return METHODS["deep"]


def ticked(client, query=""):
    return client.get(f"/runs/new/{query}").context["form"].initial["methods"]


def test_the_form_ticks_nothing_that_would_download_but_gives_the_size(admin_client):
    make_category("tulip", 1)
    assert ticked(admin_client) == PAPERS
    html = admin_client.get("/runs/new/").text
    assert html.count("Tick it for the best picks") == 1
    assert "1.5 GB (google/siglip2" in html
    assert "downloads 88 MB (facebook/dinov2-small)." in html


def test_the_form_ticks_the_best_ready_method_except_for_the_sample(admin_client, deep):
    sample = make_category("tulip", 1)
    Category.objects.update(is_sample=True)
    assert ticked(admin_client) == PAPERS
    make_category("balloon", 1)
    assert ticked(admin_client) == [*PAPERS, "deep"]
    assert ticked(admin_client, f"?category={sample.pk}") == PAPERS


def test_a_run_without_picks_leads_to_the_form_without_its_method(admin_client, deep):
    run = make_run(make_category("tulip", 1), "deep", [])
    query = f"?category={run.category_id}&amp;without=deep"
    assert query in admin_client.get(run.get_absolute_url()).text
    assert ticked(admin_client, query.replace("&amp;", "&")) == PAPERS


def test_the_form_names_a_wrong_folder_and_goes_on(admin_client, deep, settings, tmp_path):
    make_category("tulip", 1)
    settings.NAMED_WEIGHTS = tmp_path
    assert ticked(admin_client) == [*PAPERS, "deep"]
    assert "set ICONIC_NAMED_WEIGHTS" in admin_client.get("/runs/new/").text


@pytest.fixture
def ask(settings, tmp_path):
    """Gives the downloads that were agreed, and what was said."""
    settings.DATA_DIR = tmp_path

    def ask(agreed=None):
        said = []
        return set(agree_downloads(agreed, said.append)), " ".join(said)

    return ask


@contextmanager
def typing(keys):
    keyboard, device = pty.openpty()
    os.write(keyboard, keys.encode())
    with os.fdopen(device) as terminal, pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "stdin", terminal)
        patch.setattr(sys, "stderr", terminal)
        yield
    os.close(keyboard)


@pytest.mark.parametrize(
    ("keys", "downloads"),
    [("Y\n", {SIGLIP, DINOV2_SMALL}), ("no\nyes\n", {DINOV2_SMALL}), ("\n\n", set())],
)
def test_a_terminal_is_offered_each_method_with_its_size(ask, keys, downloads):
    with typing(keys):
        agreed, said = ask()
    assert agreed == downloads
    assert "1.5 GB" in said


def test_a_no_is_remembered_until_the_flag_overrules_it(ask):
    with typing("n\nn\ny\n"):
        ask()
        assert ask() == (set(), "")
    assert ask(True)[0] == {SIGLIP, DINOV2_SMALL}


def test_a_script_is_told_how_to_agree(ask):
    agreed, said = ask()
    assert not agreed
    assert said.count("iconic start --download") == 1
    assert ask(False) == (set(), "")


def test_deep_serves_only_own_pools_where_named_picked_nothing(deep):
    tulip, batch, deleted, sample = (make_category(name, 2, "tulip") for name in "abcd")
    Category.objects.filter(pk=sample.pk).update(is_sample=True)
    make_run(tulip, "named", tulip.pool())
    make_run(batch, "named", [])
    work_off(launch_deletion(make_run(deleted, "named", deleted.pool())))
    assert [run.category for run in launch_where_best(deep)] == [batch]
    assert launch_where_best(deep) == []


def test_named_tries_again_only_once_the_name_has_changed(db):
    batch, named = make_category("batch 17", 2, "tulip"), METHODS["named"]
    launch_where_best(named)
    Run.objects.update(status="done")
    assert launch_where_best(named) == []
    Category.objects.update(name="tulip")
    assert [run.category for run in launch_where_best(named)] == [batch]


def start(site, capfd, *arguments):
    """The raters' link, all that was said, and the methods with picks by category."""
    site.serve("--workers=1", *arguments, command="start")
    link = site.server.stdout.readline()
    said, deadline = "", time.monotonic() + 10
    while "iconic export shortlist" not in said and time.monotonic() < deadline:
        time.sleep(0.05)
        said += capfd.readouterr().err
    site.stop()
    methods = {}
    for pick in site.table("export", "picks"):
        methods.setdefault(pick["category"], set()).add(pick["method"])
    return link.rpartition("/join/")[2], said, methods


@pytest.mark.parametrize("cause", ["could not be downloaded", "named on tulip: "])
def test_start_falls_back_on_deep_when_named_cannot_run(site, capfd, tmp_path, cause):
    weights, model = tiny_deep()
    site.environment |= {"ICONIC_DEEP_WEIGHTS": str(weights), "ICONIC_DEEP_MODEL": str(model)}
    if "downloaded" not in cause:
        site.environment["ICONIC_NAMED_WEIGHTS"] = str(tmp_path)
        for name in SIGLIP.files:
            (tmp_path / name).write_text("damaged")
    folder = write_photos(tmp_path / "photos", ["tulip"], 6)
    link, said, methods = start(site, capfd, folder, "--download")
    assert link
    assert cause in said
    assert said.index("Running deep") < said.index("Finding iconic photos in 3 runs")
    assert said.endswith("iconic export shortlist -o shortlist.zip\n")
    assert methods == {"tulip": {*PAPERS, "deep"}}


@pytest.mark.usefixtures("real_weights")
def test_start_gives_deep_to_a_name_that_means_nothing(site, capfd, tmp_path):
    folder = write_photos(tmp_path / "photos", ["sailboat", "tulip"], 8)
    (folder / "tulip").rename(folder / "batch 17")
    link, said, methods = start(site, capfd, folder)
    assert "named on batch 17: " in said
    assert methods == {"sailboat": {*PAPERS, "named"}, "batch 17": {*PAPERS, "deep"}}

    same_link, said, _ = start(site, capfd, folder)
    assert same_link == link
    assert "Running" not in said


def test_run_gives_the_size_before_it_downloads(commands):
    make_category("tulip", 1)
    said = commands.run("run", "--method=named", "--workers=1", check=False).stderr
    assert said.index("1.5 GB") < said.index("could not be downloaded")
