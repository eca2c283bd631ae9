import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from pipeline.sources.files.padding import without_padding
from pipeline.vision.decode import BadPhoto, decode
from tests.pictures import distance, saved, scene

END, SCAN = b"\xff\xd9", b"\xff\xda"
THUMBNAIL = saved(scene().resize((40, 30)), "JPEG")
FILES = {
    "baseline": saved(scene(), "JPEG"),
    "optimised": saved(scene(), "JPEG", optimize=True),
    "progressive": saved(scene(), "JPEG", progressive=True),
    "restarts": saved(scene(), "JPEG", restart_marker_rows=1),
    "thumbnail": saved(scene(), "JPEG", exif=b"Exif\0\0" + THUMBNAIL),
    "grey": saved(scene().convert("L"), "JPEG"),
    "cmyk": saved(scene().convert("CMYK"), "JPEG"),
    "rgb": saved(scene(), "JPEG", keep_rgb=True),
}
NOISE = random.Random(0).randbytes(600).replace(b"\xff", b"\x01")
DAMAGE = {
    "cut": lambda data, at: data[:at],
    "cut and ended": lambda data, at: data[:at] + END,
    "zero-padded": lambda data, at: data[:at].ljust(len(data), b"\0"),
    "zero-padded and ended": lambda data, at: data[:at].ljust(len(data), b"\0") + END,
    "zeroed": lambda data, at: data[:at] + bytes(600) + data[at + 600 :],
    "missing a block": lambda data, at: data[:at] + data[at + 600 :],
}
QUIRKS = {
    "none": lambda data: data,
    "no end marker": lambda data: data[:-2],
    "zeros for an end marker": lambda data: data[:-2] + bytes(500),
    "zeros before the end marker": lambda data: data[:-2] + bytes(500) + END,
    "spare bytes before the end marker": lambda data: data[:-2] + b"spare bytes!" + END,
    "trailing bytes": lambda data: data + NOISE + bytes(100),
    "half a picture after it": lambda data: data + THUMBNAIL[:700],
    "stray bytes in the header": lambda data: b"stray\xff\xdb".join(data.rsplit(b"\xff\xdb", 1)),
    "a later JFIF": lambda data: data.replace(b"JFIF\0\1", b"JFIF\0\2"),
    "a blank scan header": lambda data: data.replace(b"\3\x11\0\x3f\0", b"\3\x11\0\0\0"),
}


@pytest.mark.parametrize("damage", DAMAGE)
@given(st.sampled_from(sorted(FILES)), st.floats(0.3, 0.8), st.sampled_from([None, 32]))
def test_a_damaged_file_is_refused(damage, kind, share, at_least):
    data = FILES[kind]
    # The last progressive scan only refines, and can hide a fault that barely shows.
    length = data.rindex(SCAN) if kind == "progressive" else len(data)
    with pytest.raises(BadPhoto, match="damaged"):
        decode(DAMAGE[damage](data, int(share * length)), at_least)


@pytest.mark.parametrize("quirk", QUIRKS)
def test_a_harmless_quirk_neither_loses_a_photo_nor_hides_damage(quirk):
    for data in FILES.values():
        odd = QUIRKS[quirk](data)
        for at_least in (None, 32):
            expected = decode(data, at_least, stored=True)
            assert distance(decode(odd, at_least), expected) == 0
            assert distance(decode(odd, at_least, stored=True), expected) == 0
        with pytest.raises(BadPhoto, match="damaged"):
            decode(DAMAGE["missing a block"](odd, len(data) // 3))


def test_garbled_data_is_refused():
    data = FILES["baseline"]
    with pytest.raises(BadPhoto, match="damaged"):
        decode(data[:3000] + NOISE + data[3600:])


@pytest.mark.parametrize("end", [b"", END])
def test_a_file_cut_after_its_thumbnail_or_between_scans_is_refused(end):
    with_thumbnail, progressive = FILES["thumbnail"], FILES["progressive"]
    cuts = [with_thumbnail[: with_thumbnail.index(END) + 2]]
    cuts += [progressive.rsplit(SCAN, scans)[0] for scans in range(1, 10)]
    for data in cuts:
        with pytest.raises(BadPhoto, match="damaged"):
            decode(data + end)


def test_spare_bytes_before_restart_markers_are_harmless():
    data = FILES["restarts"]
    assert distance(decode(data.replace(b"\xff\xd3", b"\0\0\xff\xd3")), decode(data)) == 0


@pytest.mark.parametrize("top", [0, 400, 900])
def test_a_flat_stretch_that_is_coded_as_zeros_is_whole(top):
    image = Image.new("RGB", (240, 1080), "white")
    image.paste(scene(), (0, top))
    data = saved(image, "JPEG", optimize=True)
    assert bytes(100) in data
    assert distance(decode(data), image) < 2
    with pytest.raises(BadPhoto, match="damaged"):
        decode(DAMAGE["zero-padded"](data, len(data) // 2))


def test_a_damaged_photo_that_is_stored_already_still_opens():
    data = DAMAGE["cut and ended"](FILES["baseline"], 3000)
    assert decode(data, stored=True).size == scene().size


def test_cutting_off_padding_does_not_pass_damage_off_as_a_whole_file():
    with pytest.raises(BadPhoto, match="damaged"):
        without_padding(DAMAGE["cut and ended"](FILES["baseline"], 3000), 2)
