"""Studies through the client."""

import re
import shutil
import threading
from html import unescape
from io import BytesIO, StringIO
from pathlib import Path
from urllib.parse import urljoin

import pandas as pd
import pytest
import requests
from PIL import Image

from evaluation.models import Item
from iconic_client import IconicError
from pipeline.storage.photos import read_original
from tests.evaluation.kinds.comparison.support import noise
from tests.support import make_category, make_run


@pytest.fixture
def runs(iconic):
    for name in ("tulip", "sailboat"):
        photos = list((category := make_category(name, 14)).photos.all())
        make_run(category, "random", photos, picks=6)
        make_run(category, "shape", photos[::-1], picks=6)


@pytest.fixture(autouse=True)
def _models(iconic):
    """Two models' images, and their prompts."""
    for at, model in enumerate(("ours", "base")):
        Path("out", model).mkdir(parents=True)
        for prompt in (1, 2):
            Path("out", model, f"{prompt}.png").write_bytes(noise(10 * at + prompt))
    Path("prompts.csv").write_text("id,prompt\n1,A kite\n2,A fox\n")


def picture(seed):
    return Image.open(BytesIO(noise(seed)))


def rate(link):
    """Submit each page's first form, with each question's first answer, until none is left."""
    page = requests.get(link)
    for _ in range(20):
        form = re.search(r"<form.*?</form>", page.text, re.S)
        if not form or 'class="code"' in page.text:
            return
        fields = {}
        for tag in re.findall(r"<input[^>]*>", form[0]):
            given = dict(re.findall(r'(\w+)="([^"]*)"', tag))
            if "name" in given and (given.get("type") in ("hidden", "radio") or "required" in tag):
                fields.setdefault(given["name"], unescape(given.get("value", "on")))
        action = re.match(r'<form[^>]* action="(.*?)"', form[0])
        page = requests.post(urljoin(page.url, action[1] if action else ""), fields)


def shown(study):
    """Each prompt's models, as a rehearsal's raters met them."""
    votes = study.simulate().table("votes")
    return {name: {*rows.method_a, *rows.method_b} for name, rows in votes.groupby("category")}


def test_five_lines_compare_models(iconic):
    study = iconic.compare({"ours": "out/ours", "baseline": "out/base"}, prompts="prompts.csv")
    assert (study.name, study.status) == ("ours vs baseline", "open")
    with pytest.raises(TimeoutError, match="0 of 6 pages"):
        study.wait(timeout=0)
    crowd = threading.Thread(target=lambda link: [rate(link) for _ in range(3)], args=[study.link])
    crowd.start()
    assert study.wait(timeout=100).progress().answered == 6
    crowd.join()
    scores = study.table("scores")
    assert set(scores.method) == {"ours", "baseline"}
    assert not study.verdict().simulated
    assert str(study.table("pages").submitted.dt.tz) == "UTC"

    rater = study.raters().rater[0]
    assert study.exclude(rater, "A test.").progress().state == "waiting"
    assert (len(study.table("votes")), len(study.table("votes", everyone=True))) == (4, 6)
    assert study.restore(rater, "It was a test.").progress().state == "done"
    assert rater not in set(study.erase(rater).table("votes", everyone=True).rater)

    again = iconic.compare({"ours": "out/ours", "baseline": "out/base"}, prompts="prompts.csv")
    assert again.name == "ours vs baseline (2)"


def test_models_come_as_archives_folders_and_pictures_under_any_name(iconic):
    Path("out/base/weights.bin").write_bytes(b"not for the site")
    models = {
        "org/model-1.5": shutil.make_archive("ours", "zip", "out/ours"),
        "reference": "out/base",
        ".<b>": {1: picture(31), 2: picture(32)},
    }
    study = iconic.compare(models, pd.read_csv("prompts.csv"), draft=True)
    assert shown(study) == {"1": set(models), "2": set(models)}
    assert "<b>" not in study._repr_html_()


def test_lists_of_pictures_go_with_their_prompts_in_order(iconic):
    models = {
        "a": [picture(1), picture(2)],
        "b": ["out/base/2.png", "out/base/1.png"],
        "c": [None, picture(5)],
    }
    study = iconic.compare(models, ["A kite", "A fox"], draft=True)
    assert shown(study) == {"0": {"a", "b"}, "1": {"a", "b", "c"}}


@pytest.mark.parametrize("form", ["frame", "file", "folder", "zip"])
def test_one_source_holds_every_model_and_references_lie_elsewhere(iconic, form):
    Path("tables").mkdir()
    Path("input.png").write_bytes(noise(99))
    text = "id,prompt,reference\n1,Un café,../input.png\n"
    Path("tables/prompts.csv").write_bytes(text.encode("windows-1252"))
    rows = pd.DataFrame({"prompt": 1, "model": ["ours", "base"]})
    rows.assign(file=["../out/ours/1.png", Path("out/base/1.png").absolute()]).to_csv(
        "tables/t.csv"
    )
    source = {
        "frame": rows.assign(file=[picture(1), "out/base/1.png"]),
        "file": "tables/t.csv",
        "folder": "out",
        "zip": shutil.make_archive("all", "zip", "out"),
    }[form]
    options = {"questions": "closeness", "encoding": "windows-1252", "draft": True}
    assert shown(iconic.compare(source, "tables/prompts.csv", **options)) == {"1": {"ours", "base"}}


def test_a_tables_paths_start_at_its_own_folder(iconic):
    for at, run in enumerate(("old", "new")):
        Path(run).mkdir()
        for number, name in enumerate("ab"):
            Path(run, f"{name}.png").write_bytes(noise(40 + 2 * at + number))
    Path("old/prompts.csv").write_text("id,prompt\n1,A kite\n")
    Path("new/images.csv").write_text("prompt,model,file\n1,ours,a.png\n1,base,b.png\n")
    iconic.compare("new/images.csv", "old/prompts.csv", draft=True)
    sent = {read_original(item.image.sha256) for item in Item.objects.all()}
    assert sent == {noise(42), noise(43)}


def test_a_folder_of_references_among_the_models_is_no_model(iconic):
    shutil.copytree("out/base", "out/inputs")
    Path("out/inputs/1.png").write_bytes(noise(99))
    prompts = pd.DataFrame({"id": [1], "reference": [Path("out/inputs/1.png").absolute()]})
    study = iconic.compare("out", prompts, questions="closeness", draft=True)
    assert set(study._facts()["methods"]) == {"ours", "base"}


def test_a_comparison_that_cannot_be_is_refused_and_leaves_nothing(iconic):
    Path("empty").mkdir()
    for models, options, said in [
        ({"a": "out/ours", "b": "nowhere"}, {}, "no file or folder “nowhere”"),
        ({"a": "out/ours", "A": "out/base"}, {}, "named too alike"),
        ({"a": [picture(1)], "A": [picture(2)]}, {}, "named too alike"),
        ({"a": "out/ours", "b": "out/base", "c": "empty"}, {}, "No images of “c”"),
        ({"a": [picture(1)], "b": [picture(2)]}, {"prompts": "prompts.csv"}, "which prompt"),
        ({"a": [picture(1)], "b": [picture(2)]}, {"prompts": ["x", "y"]}, "1 images for 2"),
        ({"a": [picture(1)], "b": [picture(2), picture(3)]}, {}, "differ in length"),
        ("out", {"prompts": {"7": "A whale"}}, "No prompt can be compared.*Left out 4 images"),
        ("out", {"prompts": ["A kite", "A fox"]}, "give the prompts by id"),
        ({"a": "out/ours", "b": "out/base"}, {"prompts": pd.Series(["x", "y"])}, "prompts by id"),
        ("out", {"colour": "red"}, "A pairs study has no “colour”"),
        ("out", {"ties": "perhaps"}, "ties takes yes or no"),
        ("out", {"methods": "random"}, "bring their own models"),
    ]:
        with pytest.raises(IconicError, match=said):
            iconic.compare(models, name="Refused", **options)
    assert iconic.studies().empty


def test_the_pages_show_why_a_programs_comparison_failed(iconic, admin_client):
    with pytest.raises(IconicError):
        iconic.compare("out", {"7": "A whale"})
    job = iconic.jobs("failed").id.max()
    assert "No prompt can be compared" in admin_client.get(f"/studies/uploads/{job}/").text
    assert admin_client.get(f"/studies/new/?kind=pairs&again={job}").status_code == 200


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("rating", {"methods": ["random", "shape"], "rules": ["speeder", "same-answer"]}),
        ("ranking", {"categories": "tulip"}),
        ("pairs", {"ties": False, "minutes": None, "categories": "tulip", "votes": 12}),
        ("scales", {"labels": ["No", "Well, yes"], "categories": "tulip"}),
        ("cleanup", {"methods": "random"}),
        ("cleanup", {"take": "pool", "precision": 0.9}),
        ("boxes", {"photos": 3}),
    ],
)
def test_every_kind_is_made_rehearsed_and_gives_every_export(iconic, runs, kind, options):
    study = iconic.create_study(kind=kind, raters=3, **options)
    assert (study.kind, study.settings["quota"], study.progress().state) == (kind, 3, "waiting")
    rehearsal = study.simulate().wait()
    assert (rehearsal.simulated, rehearsal.link, study.progress().answered) == (True, None, 0)
    assert repr(rehearsal.verdict()).startswith("Simulated raters")
    assert rehearsal.raters().rater.str.startswith("simulated").all()
    columns = rehearsal.table("columns")
    for name, rows in columns.groupby("table"):
        assert list(rehearsal.table(name)) == list(rows.column)
    assert "imulated" in rehearsal.text("description")


def test_tables_are_those_of_the_command_and_text_stays_text(iconic, printed_by):
    categories = ["007", "NA", "=x", "'=x"]
    rows = [
        (rater, category, f"{image}.jpg", f"m{image % 2}", (rater + image) % 3 == 0)
        for rater in range(3)
        for category in categories
        for image in range(4)
    ]
    votes = pd.DataFrame(rows, columns=["rater", "category", "image", "method", "clicked"])
    study = iconic.import_votes("Elsewhere", votes)
    assert set(study.table("votes").category) == set(categories)
    assert study.table("votes")["rank"].isna().all()
    printed = printed_by("study", "export", "Elsewhere", "scores")
    ours, theirs = study.table("scores"), pd.read_csv(StringIO(printed))
    pd.testing.assert_frame_equal(ours.select_dtypes("number"), theirs.select_dtypes("number"))
    with pytest.raises(IconicError, match="does not come as parquet"):
        study.export("scores", "scores.parquet")
    assert study.export("scores", "new/").read_text("utf-8-sig") == printed
    assert study.chart().save("chart.pdf").read_bytes().startswith(b"%PDF")
    assert Image.open(BytesIO(study.chart("overall-chart")._repr_png_()[0])).format == "PNG"
    assert len(pd.read_excel(study.export("workbook", "book.xlsx"), "votes")) == len(rows)
    with pytest.raises(IconicError, match="chart is not a table"):
        study.table("chart")
    with pytest.raises(IconicError, match="no export “score”") as raised:
        study.table("score")
    assert raised.value.status == 404


def test_votes_that_are_not_unicode_need_their_encoding(iconic):
    Path("votes.csv").write_bytes("rater,image,clicked\nRené,a,1\n".encode("windows-1252"))
    with pytest.raises(IconicError, match="encoding"):
        iconic.import_votes("French", "votes.csv")
    study = iconic.import_votes("French", "votes.csv", encoding="windows-1252")
    assert list(study.table("votes").rater) == ["René"]


def test_a_dataset_is_unpacked_and_replaced_by_the_next(iconic, runs):
    study = iconic.create_study("Truthful", "cleanup", take="pool", raters=1, draft=True)
    truth = pd.DataFrame({"category": "tulip", "file": [f"tulip-00{n}.jpg" for n in range(1, 7)]})
    rehearsal = study.simulate(truth=truth)
    assert len(rehearsal.dataset("set")) == 6
    Path("set/notes.txt").write_text("mine")
    photos = rehearsal.dataset("set", split=(0.5, 0.5), seed=1)
    assert set(map(Path, photos.path)) == set(Path("set").absolute().rglob("*.jpg"))
    assert photos.split.value_counts().to_dict() == {"train": 3, "validation": 3}
    assert Image.open(photos.path[0]).width == photos.width[0]
    assert Path("set/notes.txt").exists()
    with pytest.raises(IconicError, match="holds something else"):
        rehearsal.dataset("out")
    study.set_targets(recall=0.8)
    with pytest.raises(IconicError, match=r"from 0\.5 to 1"):
        study.set_targets(recall=80)


@pytest.mark.parametrize("options", [{"methods": "random"}, {"take": "pool"}])
def test_a_clean_up_is_done_when_its_photos_have_their_votes(iconic, runs, options):
    study = iconic.create_study(kind="cleanup", categories="tulip", raters=1, **options)
    assert (study.progress().state, study.progress().wanted) == ("waiting", None)
    rate(study.link)
    assert study.wait(timeout=100).progress().remark == ""
    assert (study.table("labels").votes == 1).all()


def test_a_study_speaks_its_language_and_says_what_opening_leaves_out(iconic, runs, capsys):
    wording = {"language": "French", "wording": {"next": "Envoyer"}}
    study = iconic.create_study(instructions="Choisissez.", practice=True, **wording)
    assert (study.settings["language"], study.settings["wording"]) == ("fr", {"next": "Envoyer"})
    assert "The practice page has no pictures" in capsys.readouterr().err


def test_a_studys_life_and_when_waiting_is_in_vain(iconic, capsys):
    study = iconic.compare("out", name="Life", recruiting="invitation", draft=True)
    with pytest.raises(IconicError, match="is a draft"):
        study.wait()
    study.configure(raters=2, instructions="Choose.").open()
    with pytest.raises(IconicError, match="too late to change"):
        study.configure(instructions="Choose well.")
    (link,) = study.invite(["Rater A"]).link
    assert (study.link, study.progress().state) == (None, "waiting")
    rate(link)
    with pytest.raises(IconicError, match="invite more"):
        study.wait()
    assert list(study.payments().participant) == ["Rater A"]
    study.invite("Rater B")
    assert "is paused" in study.raise_quota(3).pause().progress().remark
    with pytest.raises(IconicError, match="Close “Life”") as raised:
        study.delete()
    assert raised.value.status == 409
    study.close().wait()
    assert "closed before it had all its answers" in capsys.readouterr().err
    study.delete()
    with pytest.raises(IconicError, match="There is no study"):
        study.wait()
    with pytest.raises(IconicError, match="There is no study “Life”"):
        iconic.study("Life")


def test_a_researcher_reads_and_gets_no_way_in(iconic, researcher):
    admins = iconic.compare("out", name="Shared")
    (link,) = admins.invite("Rater A").link
    rate(link)
    theirs = researcher.study("Shared")
    assert len(theirs.table("votes")) == 2
    assert theirs.export("latex").exists()
    seen = f"{theirs._facts()} {theirs._repr_html_()} {theirs.raters().to_csv()}"
    codes = [url.strip("/").rpartition("/")[2] for url in (link, admins.link)]
    for secret in (*codes, "Rater A", admins.settings["completion_code"]):
        assert secret not in seen
    for refused in (theirs.invitations, theirs.payments, theirs.close, theirs.simulate):
        with pytest.raises(IconicError, match="Only an admin"):
            refused()
