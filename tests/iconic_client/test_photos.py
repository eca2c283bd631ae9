"""Photos, runs and picks through the client."""

import os
import pickle
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from iconic_client import IconicError, finding, uploads
from pipeline.imports import report
from tests.importing import add, write, zipped
from tests.mock_web import picture
from tests.pipeline.imports.conftest import web  # noqa: F401
from tests.support import make_category


def pillow(number):
    return Image.open(BytesIO(picture(number)))


def sources_of(iconic, category):
    return list(iconic.photos(category).source)


FILES = {
    "photos/fox/10.jpg": picture(1),
    "photos/fox/9.jpg": picture(2),
    "photos/fox/notes.txt": "no photo",
    "photos/fox/.hidden.jpg": picture(3),
    "photos/Ünï/a b.png": picture(4, format="PNG"),
    "photos/empty.jpg": b"",
    "photos/loose.jpg": picture(5),
    "set.zip": zipped({"owl/1.jpg": picture(6), "owl/2.jpg": picture(6)}),
}
MANIFEST = """Category;File Name;Author
hérisson;..\\photos\\FOX\\9.jpg;Zoë
hérisson;{}/photos/loose.jpg;
hérisson;gone.jpg;
"""


@pytest.mark.parametrize("source", ["photos", "set.zip", "photos/fox/9.jpg", "lists/all.csv"])
def test_a_path_gives_what_the_command_gives(iconic, tmp_path, monkeypatch, source):
    manifest = MANIFEST.format(tmp_path)
    write(tmp_path, FILES | {"lists/all.csv": manifest.encode("cp1252")})
    monkeypatch.setattr(uploads, "BATCH_BYTES", 700)  # several batches, and files that stream
    job = iconic.add(source, encoding="cp1252")
    columns = ["category", "source", "sha256", "author"]
    pools = iconic.photos(names := job.result["categories"])[columns]
    for name in names:
        iconic.delete_category(name)

    by_path = add(tmp_path / source, encoding="cp1252")
    pd.testing.assert_frame_equal(iconic.photos(names)[columns], pools)
    assert (
        job.table().to_csv(index=False).splitlines() == "".join(report.table(by_path)).splitlines()
    )


def test_pictures_and_frames_keep_their_order_and_are_added_once(iconic, tmp_path):
    write(tmp_path, {"b/2.jpg": picture(12), "b/1.jpg": picture(11), "secret.txt": "password"})
    assert iconic.add((pillow(n) for n in (21, 22)), "generated").result["added"] == 2
    assert iconic.add([pillow(22), pillow(23)], "generated").result["added"] == 1
    assert len(set(sources_of(iconic, "generated"))) == 3
    first = iconic.photo(iconic.photos("generated").iloc[0])
    assert np.array_equal(first, pillow(21))

    iconic.add([Path("b/2.jpg"), "b/1.jpg"])
    assert sources_of(iconic, "b") == ["b/2.jpg", "b/1.jpg"]
    iconic.add({"one": [pillow(24)], "two": "b"})
    iconic.add({"named.png": pillow(25)}, "one")
    assert (sources_of(iconic, "one")[1], len(sources_of(iconic, "two"))) == ("named.png", 2)

    frame = pd.DataFrame({"category": "=NA", "image": [pillow(26), "b/1.jpg", "secret.txt"]})
    job = iconic.add(frame.assign(author=["007", None, None]))
    assert (job.result["added"], job.result["skipped"]) == (2, 1)
    assert iconic.photos("=NA").author[0] == "007"
    assert iconic.save_photo(iconic.photos("=NA").iloc[1], "back.jpg").read_bytes() == picture(11)
    assert finding.if_photo(Path("secret.txt")) == finding.NO_PHOTO


def test_what_cannot_be_added_is_said(iconic, tmp_path, capsys):
    write(tmp_path, {"odd/1.jpg": picture(31), "none/a.txt": "text", "bad.csv": b"file\n\xe9.jpg"})
    (tmp_path / "odd/2.jpg").symlink_to("gone.jpg")
    os.mkfifo("odd/3.jpg")
    assert iconic.add("odd").result["added"] == 1
    assert "Left out 2 that cannot be read" in capsys.readouterr().err
    for source, words in [
        ("absent", "no file or folder"),
        ("none", "Nothing in it could be added"),
        ("bad.csv", "encoding"),
        ([pillow(1)], "which category"),
        (pd.DataFrame({"file": ["odd/1.jpg"]}), "category"),
        ({"fox": [np.zeros((4, 4, 3))]}, "not ndarray"),
        ([], "no photos"),
    ]:
        with pytest.raises(IconicError, match=words):
            iconic.add(source)
    with pytest.raises(IconicError, match="list of names is empty"):
        iconic.photos([])


def test_searches_and_addresses_are_fetched_by_the_site(iconic, web):  # noqa: F811
    assert iconic.add_from_web("commons", "lighthouse", count=3).result["added"] == 3
    urls = pd.DataFrame({"url": [web.photo_url(28)]})
    assert iconic.add(urls, "linked").result["added"] == 1


def test_a_run_gives_its_picks_and_whole_ranking(iconic, printed_by):
    make_category("tulip", 14)
    runs = iconic.run("full", "random", categories="tulip", seed=2)
    assert [run.id for run in iconic.run(["full", "random"], category="Tulip", seed=2)] == [
        run.id for run in runs
    ]
    ranking, picks = runs[0].ranking(), iconic.picks("full", "tulip")
    assert list(ranking["rank"]) == list(range(1, 15))
    assert (ranking.x0 < ranking.x1).all()
    assert ranking.score.is_monotonic_decreasing
    assert list(ranking.dropna(subset="pick").sort_values("pick").source) == list(picks.source)

    written = iconic.export("ranking", "r.csv", method="full", category="tulip")
    printed = printed_by("export", "ranking", "--run", runs[0].id)
    assert written.read_text("utf-8-sig") == printed
    assert iconic.export("picks", "p.zip", category="tulip").read_bytes().startswith(b"PK")

    assert picks._repr_html_().count("<img") == len(picks)
    assert "<img" in runs._repr_html_()
    assert b"iconic_" not in pickle.dumps(picks)
    assert "picks" in set(iconic.parameters().name)
    assert set(iconic.runs("full").category) == {"tulip"}


def test_a_reordered_ranking_comes_back_as_ones_own_method(iconic, tmp_path):
    make_category("sailboat", 14)
    (run,) = iconic.run("random", categories="sailboat")
    mine = run.ranking()[::-1].assign(method="ours", rank=range(1, 15))
    (ours,) = iconic.add_picks(mine, picks=3)
    assert list(ours.picks().source) == list(mine.source[:3])
    write(tmp_path, {"out/theirs/sailboat/1.jpg": picture(41), "elsewhere/2.jpg": picture(42)})
    assert len(iconic.add_picks("out").picks()) == 1
    write(tmp_path, {"t/p.csv": "category,method,file\nsailboat,table,../elsewhere/2.jpg"})
    assert list(iconic.add_picks("t/p.csv").picks().source) == ["../elsewhere/2.jpg"]
    ours.delete()
    assert "ours" not in set(iconic.picks().method)


def test_shortlists_boxes_and_tidying(iconic):
    iconic.add({f"{n}.png": pillow(n) for n in range(50, 58)}, "tidy")
    photos = iconic.photos("tidy")
    iconic.run("random", categories="tidy")
    iconic.veto(vetoed := iconic.shortlist("tidy").iloc[0])
    iconic.keep(kept := photos[photos.photo_id != vetoed.photo_id].iloc[0], place=2)
    shortlist = iconic.shortlist("tidy")
    assert (shortlist.photo_id[1], shortlist.chosen_by[1]) == (kept.photo_id, "editor")
    assert vetoed.photo_id not in set(shortlist.photo_id)

    box = {"x0": 0.1, "y0": 0.2, "x1": 0.5, "y1": 0.75}
    iconic.add_boxes(pd.DataFrame([{"file": "50.png", **box}]))
    assert iconic.boxes().merge(photos)[["source", "y1", "counts"]].to_numpy().tolist() == [
        ["50.png", 0.75, True]
    ]

    iconic.delete_photos(photos[:2])
    iconic.move_photos(photos[2:5], "moved")
    iconic.change_category("moved", name="renamed", description="Three")
    assert sources_of(iconic, "renamed") == ["52.png", "53.png", "54.png"]
    iconic.merge_category("renamed", into="tidy")
    assert iconic.categories().set_index("name").pool_size["tidy"] == 6


def test_a_job_that_stops_at_an_encoding_goes_on_with_one(iconic, tmp_path):
    manifest = "category,file\nchâteau,1.jpg".encode("cp1252")
    write(tmp_path, {"a.zip": zipped({"m.csv": manifest, "1.jpg": picture(61)})})
    job = iconic.add("a.zip", wait=False)
    with pytest.raises(IconicError, match="windows-1252"):
        job.wait()
    assert job.id in set(iconic.jobs("failed").id)
    assert job.retry("windows-1252").wait().result["categories"] == ["château"]


def test_neither_none_nor_a_mask_is_taken_for_the_first_of_all(iconic):
    make_category("tulip", 2)
    with pytest.raises(IconicError, match="category's name"):
        iconic.delete_category(None)
    with pytest.raises(IconicError, match="mask"):
        iconic.delete_photos(iconic.photos()["rank"] < 9, everywhere=True)
    assert [run.status for run in iconic.run("random", category=["tulip"])] == ["done"]
    assert len(iconic.photos()) == 2
