"""What to tell somebody about a file that no decoder takes, by its first bytes."""

import re

ARCHIVES = rb"Rar!\x1a|7z\xbc\xaf|\x28\xb5\x2f\xfd|MSCF"  # besides zip and tar; the third is zstd
# Photoshop, JPEG XL (twice), OpenEXR, Radiance, icons, GIMP, textures, QOI, cameras' raw files, SVG
PICTURES = (
    rb"8BPS|\xff\x0a|....JXL |v/1\x01|#\?R(ADIANCE|GBE)|\0\0\x01\0|icns|gimp xcf|DDS |qoif"
    rb"|....ftypcrx|FUJIFILM|IIRO|IIU\0|.*<svg"
)
SENTENCES = {
    rb"\Z": "It is empty; copy or download it again.",
    rb"(?i)\s*<(!doctype )?html": (
        "It is a web page, not a photo; use the address of the picture itself."
    ),
    ARCHIVES: "It is an archive, but not a zip or tar; unpack it and add the folder.",
    PICTURES: "It is a picture in a format that Iconic cannot read; save it as JPEG or PNG.",
    rb"%PDF": "It is a PDF, not a photo; take out the pictures in it and add those.",
    rb"....(ftyp|moov)|\x1aE\xdf\xa3|RIFF....AVI": "It is a video, not a photo; add frames of it.",
}
NO_PHOTO = "It is not a photo that Iconic can read; leave it out."


def what_it_is(opening: bytes) -> str:
    fitting = (said for sign, said in SENTENCES.items() if re.match(sign, opening, re.DOTALL))
    return next(fitting, NO_PHOTO)


def is_prose(opening: bytes) -> bool:
    """Decoders go by two letters, and would take “BMW” or “Python” for a damaged BMP or PPM."""
    return bool(re.match(rb"BM[ -~\s]{8}|Py[a-z]", opening))
