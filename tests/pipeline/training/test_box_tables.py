from pipeline.training.composition_table import read_examples
from pipeline.training.deep import read_photos
from tests.mock_web import picture

TABLE = """file_name,label,x0,y0,x1,y1,box_subject,box_origin
a.jpg,fox,0.2,0.4,0.8,1,,drawn
a.jpg,Sky,0,0,1,0.3,,
b.jpg,fox,0,0,1,0.2,sky,drawn
b.jpg,fox,0,0,1,1,object,predicted
"""


def test_no_model_takes_the_sky_or_a_predicted_box_for_an_object(tmp_path):
    for number, name in enumerate("ab"):
        (tmp_path / f"{name}.jpg").write_bytes(picture(number))
    (table := tmp_path / "metadata.csv").write_text(TABLE)
    assert [(one.box, one.sky) for one in read_examples(table)] == [
        ([0.2, 0.4, 0.8, 1], [0, 0, 1, 0.3]),
        (None, [0, 0, 1, 0.2]),
    ]
    ((file, (boxes, *_)),) = read_photos([table]).items()
    assert (file.name, boxes.tolist()) == ("a.jpg", [[0.2, 0.4, 0.8, 1]])
