"""From folders, zips, tables and picks to a study, by command."""

from io import BytesIO

import numpy as np
import pytest
from django.core.management import call_command
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image as Pillow

from evaluation.kinds.comparison.questions import questions_of
from evaluation.kinds.comparison.sources.ids import match_ids
from evaluation.models import Item, Pick, Study
from evaluation.studies import lifecycle
from pipeline.categories.kept_out import Reason, record_of
from pipeline.errors import UserError
from pipeline.imports.images import store_image
from pipeline.models import Category, Image, Photo
from pipeline.storage.photos import has_original
from tests.evaluation.kinds.comparison.support import noise
from tests.importing import write, zipped
from tests.support import work_off

PROMPTS = "id,prompt\n1,A fox\n2,An owl\n"


def pictures(*names):
    return {name: noise(seed) for seed, name in enumerate(names)}


def both(*names):
    return pictures(*(f"{model}/{name}" for model in "ab" for name in names))


def saved(picture, format="PNG", **options):
    picture.save(file := BytesIO(), format, **options)
    return file.getvalue()


@pytest.fixture
def create(db, tmp_path):
    def run(files, *arguments, prompts=None, source="", kind="pairs", name="S"):
        write(tmp_path / "in", files)
        if prompts:
            write(tmp_path, {"prompts.csv": prompts})
            arguments += ("--prompts", tmp_path / "prompts.csv")
        images = ("--images", tmp_path / "in" / source)
        call_command("study", "create", name, "--kind", kind, "--draft", *images, *arguments)
        return Study.objects.get(name=name)

    return run


def samples(study):
    """Prompt, then model, then the names of its images."""
    found = {}
    for pick in Pick.objects.filter(arm__study=study).order_by("rank"):
        by_model = found.setdefault(pick.item.category.name, {})
        by_model.setdefault(pick.arm.label, []).append(pick.item.name)
    return found


def counts(study):
    return {prompt: len(by_model["a"]) for prompt, by_model in samples(study).items()}


def notes(study):
    return " ".join(study.options["notes"])


@pytest.mark.parametrize("zip_it", [False, True])
def test_files_are_matched_through_wrappers_junk_and_extensions(create, zip_it):
    files = pictures("out/a/001.png", "out/a/2.PNG", "out/b/1.jpg", "out/b/2.webp", "teaser.png")
    files |= {"out/README.md": "Hello", "__MACOSX/out/a/._2.png": "x", "out/a/2.json": "{}"}
    files, source = ({"x.zip": zipped(files)}, "x.zip") if zip_it else (files, "")
    study = create(files, prompts=PROMPTS, source=source)
    assert samples(study) == {
        "1": {"a": ["a/001.png"], "b": ["b/1.jpg"]},
        "2": {"a": ["a/2.PNG"], "b": ["b/2.webp"]},
    }
    assert [one.description for one in study.categories.all()] == ["A fox", "An owl"]
    assert not notes(study)
    assert not Category.objects.exists()
    assert Image.objects.count() == 4


@pytest.mark.parametrize(
    ("names", "prompts", "expected"),
    [
        (["img_1", "img_2"], None, {"img_1": 1, "img_2": 1}),
        (["x_1", "x_2", "y_1", "y_2"], None, {"x_1": 1, "x_2": 1, "y_1": 1, "y_2": 1}),
        (["1_1", "1_2", "2_1"], PROMPTS, {"1": 2, "2": 1}),
        (["1/1", "1/2", "2/1", "2/2"], PROMPTS, {"1": 2, "2": 2}),
        (["1/1", "9/1", "9/2"], PROMPTS, {"1": 1}),
        (["x", "x_1", "x_2"], "id,prompt\nx,A\nx_1,B", {"x": 1, "x_1": 1}),
        (["images/1", "images/2"], PROMPTS, {"1": 1, "2": 1}),
        (["seed0/1", "seed1/1", "seed0/2"], PROMPTS, {"1": 2, "2": 1}),
        (["x/1", "x/2", "y/1", "y/2"], None, {"x": 2, "y": 2}),
        (["x/1", "x/2", "y/1"], "id,prompt\nx/1,A\nx/2,B\ny/1,C", {"x/1": 1, "x/2": 1, "y/1": 1}),
        (["x/1", "x/2", "y/3"], None, {"x/1": 1, "x/2": 1, "y/3": 1}),
        (["x/fox", "y/owl"], None, {"x/fox": 1, "y/owl": 1}),
        (["images/1", "images/2"], None, {"1": 1, "2": 1}),
        (["7", "007"], None, {"7": 1, "007": 1}),
        (["Cafe\u0301"], "id,prompt\ncafé.png,A", {"café.png": 1}),
    ],
)
def test_paths_are_read_as_ids_and_samples(create, names, prompts, expected):
    assert counts(create(both(*(f"{name}.png" for name in names)), prompts=prompts)) == expected


@given(st.lists(st.sets(st.text("0aA7é", min_size=1, max_size=3)), max_size=4))
def test_two_ids_of_one_source_are_never_joined(sources):
    spellings = match_ids(sources)
    for source in sources:
        assert len({spellings[one] for one in source}) == len(source)
    assert all(spellings[one] == one for one in spellings.values())


def test_the_summary_names_what_is_missing_unmatched_unusable_or_unlike(create, capsys):
    files = both("1.png", "2.png", "9.png") | {"c/1.png": noise(8, (96, 64)), "c/2.png": "text"}
    study = create(files | {"a/3.png": noise(9)}, prompts=PROMPTS + "3,A hen\n4,An eel\n")
    assert study.options["notes"] == [
        "Left out 2 images with no id in the table of prompts: a/9.png and b/9.png.",
        "Left out 1 unusable file: c/2.png. It is not a photo that Iconic can read; leave it out.",
        "Left out 1 prompt with only one model's images: 3 (a).",
        "Left out 1 prompt with no image: 4.",
        "“c” has no image for 1 prompt: 2.",
        "The images of “c” differ in size from the others' for 1 prompt, "
        "as in 96 × 64 against 48 × 32; raters might tell it by that.",
    ]
    assert "\n".join(study.options["notes"]) in capsys.readouterr().err


def test_the_same_pixels_are_one_image_but_one_changed_pixel_is_another(create):
    jpeg = noise(1, (300, 200), "JPEG")
    pixels = np.array(Pillow.open(BytesIO(jpeg)))
    files = {"a/1.jpg": jpeg, "b/1.png": saved(Pillow.fromarray(pixels))}
    pixels[5, 5, 0] ^= 1
    study = create(files | {"c/1.png": saved(Pillow.fromarray(pixels))})
    assert samples(study) == {"1": {"a": ["a/1.jpg"], "b": ["a/1.jpg"], "c": ["c/1.png"]}}
    assert "“a” and “b” have identical images for 1 prompt" in notes(study)


@pytest.mark.parametrize(("reason", "kept"), [(Reason.DELETED, {"1", "2"}), (Reason.ERASED, {"2"})])
def test_only_an_erased_picture_is_kept_out(create, reason, kept):
    files = both("1.png", "2.png")
    category = Category.objects.create(name="fox").pk if reason == Reason.DELETED else None
    record_of(store_image(files["a/1.png"]), "old.png", "", reason, category).save()
    assert set(samples(create(files))) == kept


@pytest.mark.parametrize("cell", ["gt/{}.png", "in/gt/{}.png", "elsewhere\\{}.png"])
def test_references_lie_beside_the_prompts_or_in_the_source_and_are_no_model(
    create, tmp_path, cell
):
    folder = "../elsewhere" if "elsewhere" in cell else "gt"
    files = both("1.png", "2.png") | {f"{folder}/{n}.png": noise(50 + n) for n in (1, 2, 3)}
    table = f"id,reference\n1,{cell.format(1)}\n2,\n"
    study = create(files, "--question", "closeness", prompts=table)
    assert samples(study) == {"1": {"a": ["a/1.png"], "b": ["b/1.png"]}}
    assert study.items.filter(role=Item.Role.REFERENCE).count() == 1
    assert notes(study) == "Left out 1 prompt with no reference to ask about: 2."


def test_a_folder_called_reference_needs_no_table(create):
    study = create(both("1.png") | {"reference/01.png": noise(9)}, "--question", "closeness")
    assert [arm.label for arm in study.arms.all()] == ["a", "b"]
    assert study.items.get(role=Item.Role.REFERENCE).name == "reference/01.png"


def test_a_table_may_give_whole_prompts_that_begin_alike(create):
    texts = [f"{'A very long prompt. ' * 20}{end}" for end in ("Red", "Blue")]
    rows = [f"{text},{m},{m}/{n}.png" for n, text in enumerate(texts) for m in "ab"]
    table = "\n".join(["prompt,model,file", *rows, f"{texts[0]},A,a/2.png"])
    study = create(both("0.png", "1.png", "2.png") | {"t.csv": table}, source="t.csv")
    assert [one.description for one in study.categories.all()] == texts
    assert list(counts(study).values()) == [2, 1]


def test_a_table_of_images_names_prompts_by_id_or_by_text(create):
    table = "prompt;model;file\n01;a;a/1.png\nA fox;b;b\\1.png\n"
    study = create(both("1.png") | {"t.csv": table}, source="t.csv", prompts=PROMPTS)
    assert samples(study) == {"1": {"a": ["a/1.png"], "b": ["b/1.png"]}}
    assert study.categories.get().description == "A fox"


def test_questions_are_ready_named_or_written_out(create):
    asked = ["Quality", "real: Which is real?", "Look closely: is it sharp?"]
    arguments = [f"--question={one}" for one in asked]
    arguments += ["--set=points=3", "--set=labels_2=No|Maybe|Yes"]
    study = create(both("1.png"), *arguments, kind="scales")
    assert [(one.name, one.hides_prompt, one.labels) for one in questions_of(study)] == [
        ("quality", True, ("Bad", "", "Excellent")),
        ("real", False, ("No", "Maybe", "Yes")),
        (asked[2], False, ("Very low", "", "Very high")),
    ]


def test_naming_our_model_chooses_its_design(create):
    options = create(both("1.png"), "--set=ours=B", "--set=ties=no", "--set=votes=50").options
    assert [options[name] for name in ("design", "ours", "ties", "votes")] == [
        "ours",
        "b",
        False,
        50,
    ]


@pytest.mark.parametrize(
    ("files", "arguments", "prompts", "message"),
    [
        (pictures("1.png", "2.png"), [], None, "No model's images were found"),
        (pictures("a/1.png"), [], None, "Only “a” has images"),
        (pictures("a/1.png", "b/2.png"), [], None, "No prompt can be compared"),
        ({"a/1.png": noise(1), "b/1.png": noise(1)}, [], None, "identical"),
        (pictures(*(f"m{n}/1.png" for n in range(51))), [], None, "up to 50"),
        (both("1.png"), ["--question=match"], None, "asks about the prompt"),
        (both("1.png"), ["--question=closeness"], PROMPTS, "asks about the reference"),
        (both("1.png"), ["--question=prefrence"], None, "no ready question"),
        (both("1.png"), ["--question=quality"] * 2, None, "Two questions"),
        (both("1.png"), [f"--question=Is it {n}?" for n in range(6)], None, "up to 5"),
        (both("1.png"), ["--set=ours=c"], None, "set ours to one of a and b"),
        (both("1.png"), [], PROMPTS + "1,A hen\n", "Line 4 of prompts.csv"),
        (both("1.png"), [], f"id,prompt\n1,{'x' * 5001}", "longer than 5000"),
        (both("1.png"), [], "id,prompt\n" + "".join(f"{n},x\n" for n in range(20_001)), "20,000"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_refusal_stores_nothing(create, files, arguments, prompts, message):
    with pytest.raises(UserError, match=message):
        create(files, *arguments, prompts=prompts)
    assert not Study.every.exists()
    assert not Image.objects.exists()


def test_picks_are_compared_with_their_credit_and_runs(categories):
    Photo.objects.update(author="Ann")
    call_command("study", "create", "S", "--kind", "pairs", "--draft", "--question", "match")
    study = Study.objects.get()
    assert {one.description for one in study.categories.all()} == {c.name for c in categories}
    assert set(study.items.filter(role="").values_list("author", flat=True)) == {"Ann"}
    assert [len(arm.provenance) for arm in study.arms.all()] == [len(categories)] * 2


def test_deleting_a_study_frees_the_images_that_no_other_uses(create):
    first = create(both("1.png", "2.png"))
    second = create({}, name="T", prompts="id,prompt\n1,A fox")
    hashes = set(Image.objects.values_list("sha256", flat=True))
    lifecycle.delete_study(first)
    work_off()
    kept = set(second.items.values_list("image__sha256", flat=True))
    assert len(kept) == Image.objects.count() == 2
    assert set(filter(has_original, hashes)) == kept
