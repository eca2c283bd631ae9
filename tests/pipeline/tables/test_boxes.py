"""`iconic boxes`, `iconic refit` and `iconic refit-deep` read a table alike."""

import pytest

from pipeline.errors import UserError
from pipeline.imports.boxes import import_boxes
from pipeline.models import Box
from pipeline.training.composition_table import read_examples
from pipeline.training.deep import read_photos
from tests.evaluation.kinds.support import MARK, add_photo, marked

pytestmark = pytest.mark.django_db
HEADER = "file,x0,y0,x1,y1\n"


def imported(table):
    with table.open("rb") as file:
        import_boxes(file, table.name)
    return Box.objects.get().box


def for_composition(table):
    (example,) = read_examples(table)
    return tuple(example.box)


def for_deep(table):
    (objects,) = read_photos([table]).values()
    return tuple(objects.boxes[0])


each_command = pytest.mark.parametrize("read", [imported, for_composition, for_deep])
each_refit = pytest.mark.parametrize("read", [for_composition, for_deep])


@pytest.fixture
def table(tmp_path):
    """Writes a table beside a photo that lies on its side, and is 300 × 400 when upright."""
    (tmp_path / "a.jpg").write_bytes(marked(orientation=6))
    add_photo("flag", "a.jpg", marked(orientation=6))

    def write(text):
        (tmp_path / "boxes.csv").write_text(text)
        return tmp_path / "boxes.csv"

    return write


@each_command
@pytest.mark.parametrize(
    "text",
    [
        HEADER + "a.jpg,0.1,0.25,0.6,0.5",
        HEADER + ".\\A.JPG,30,100,180,200\nb.jpg,,,,",
        HEADER + "a.jpg,180,200,30,100",
        HEADER + "a.jpg,0.6,0.25,0.1,0.5",
        HEADER + "a.jpg,0,0,0,0\na.jpg,7,7,7.4,7.2\na.jpg,30,100,180,200",
        HEADER + "images/3f2a9c1b-a.jpg,30,100,180,200",
        "filepath,left,top,right,bottom\na.jpg,10%,25%,60%,50%",
        "image,width,height,xmin,ymin,xmax,ymax\na.jpg,600,800,60,200,360,400",
    ],
)
def test_every_command_reads_the_same_box(table, read, text):
    assert read(table(text)) == MARK


@each_command
@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a.jpg,0,0,400,300", "the box is not inside the photo.* 300 × 400"),
        ("a.jpg,0,0,1,1\na.jpg,0,0,30,30", "this box is in fractions, but the file is in pixels"),
    ],
)
def test_every_command_refuses_a_box_in_the_same_words(table, read, rows, cause):
    with pytest.raises(UserError, match=f"Line 2 of boxes.csv: {cause}"):
        read(table(HEADER + rows))


@each_command
@pytest.mark.parametrize("row", ["a.jpg,-15,100,180,440", "a.jpg,-0.05,0.25,0.6,1.1"])
def test_every_command_clips_a_box(table, read, row):
    assert read(table(HEADER + row)) == (0, 0.25, 0.6, 1)


def test_fitting_says_what_it_mended_and_left_out(table):
    file, notes = table(HEADER + "a.jpg,1,1,0,0\na.jpg,0,0,0,0\na.jpg,0,0,0.5,0.5"), []
    (example,) = read_examples(file, notes.append)
    read_photos([file], notes.append)
    mended = "Read 3 rows of boxes.csv. Turned 1 box drawn backwards. Left out 1 empty box."
    assert notes == [mended, "boxes.csv: Left out 1 beside a larger box on the same photo.", mended]
    assert example.box == [0, 0, 1, 1]


@each_refit
def test_fitting_takes_fractions_unrounded_and_ignores_the_columns_it_has_no_use_for(table, read):
    text = "source,path,width,height,origin,x0,y0,x1,y1\nVOC,a.jpg,0.9,?,drawn,0.1234567,0,1,1"
    assert read(table(text)) == (0.1234567, 0, 1, 1)


def test_a_category_is_a_label_to_deep(table):
    (objects,) = read_photos([table("category,class," + HEADER + "Flag,7,a.jpg,0,0,1,1")]).values()
    assert list(objects.labels) == ["flag"]
