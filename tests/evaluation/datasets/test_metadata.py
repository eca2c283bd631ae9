import json
from io import BytesIO

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from pandas._libs.parsers import STR_NA_VALUES

from evaluation.datasets.metadata import filled_first, metadata_files, survives_csv
from tests.evaluation.kinds.support import MARK, add_photo, launch, marked, rows, unzipped, work

TEXTS = [*sorted(STR_NA_VALUES), "1", "007", " 2", "1e3", "-inf", "true", "FALSE"]
TEXTS += ["fox", "na", "@fox", "=1+1", "-", 'Zoë "Z", Ltd', "a\nb"]


def loaded(files):
    """As Hugging Face reads the one table that `train/` may hold."""
    ((path, data),) = [each for each in files.items() if each[0].startswith("train/metadata")]
    if path.endswith(".jsonl"):
        return list(map(json.loads, data.splitlines()))
    table = pd.read_csv(BytesIO(data)).astype(object)
    return table.where(table.notna(), None).to_dict("records")


def dataset(name, category, source="a.jpg", data=None, **credit):
    add_photo(category, source, data or marked(), **credit)
    work(study := launch("boxes", quota=1), lambda name: list(MARK))
    return unzipped(study, name)


@given(st.lists(st.sampled_from(TEXTS), min_size=1, max_size=3))
def test_any_text_loads_as_itself_and_stands_unaltered_in_the_csv(labels):
    table = [[f"{at}.jpg", label] for at, label in enumerate(labels)]
    pieces = metadata_files(["file_name", "label"], lambda: table)
    files = {path: b"".join(data) for path, data in pieces.items()}
    assert sorted([row["file_name"], row["label"] or ""] for row in loaded(files)) == table
    (csv,) = [data for path, data in files.items() if path.endswith("metadata.csv")]
    assert csv.startswith(b"file_name")
    assert sorted(row["label"] for row in rows(csv)) == sorted(labels)


def test_an_author_keeps_an_at_sign_and_the_table_its_place(transactional_db):
    files = dataset("imagefolder", "fox", author="@fox")
    assert rows(files["train/metadata.csv"])[0]["author"] == loaded(files)[0]["author"] == "@fox"
    assert "`attribution`" in files["README.md"].decode()


def test_a_category_called_na_loads_with_its_label(transactional_db):
    files = dataset("imagefolder", "NA", "1", author="None")
    (row,) = loaded(files)
    assert (row["label"], row["source"], row["author"], row["x1"]) == ("NA", "1", "None", MARK[2])
    assert files[f"train/{row['file_name']}"] == files[rows(files["metadata.csv"])[0]["file_name"]]
    assert "`train/metadata.jsonl`" in files["README.md"].decode()


def test_numbers_among_words_need_no_other_file_unless_they_fill_a_batch():
    assert survives_csv([["fox"], ["007"]])
    assert not survives_csv([["fox"]] + [["007"]] * 10_000)


def test_the_first_rows_show_every_columns_type():
    table = [[None, None], [None, None], [None, "Ann"], [0.5, None], [0.5, "Bo"]]
    assert list(filled_first(lambda: table)) == [table[at] for at in (2, 3, 0, 1, 4)]


def test_coco_has_supercategories_licence_addresses_and_ended_jpegs(transactional_db):
    address = "https://creativecommons.org/licenses/by/4.0/"
    files = dataset("coco", "fox", data=marked()[:-2], licence="CC BY 4.0", licence_url=address)
    coco = json.loads(files["annotations.json"])
    assert coco["categories"] == [{"id": 1, "name": "fox", "supercategory": "fox"}]
    assert coco["licenses"] == [{"id": 1, "name": "CC BY 4.0", "url": address}]
    assert files[f"images/{coco['images'][0]['file_name']}"] == marked()
