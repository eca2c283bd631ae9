"""A file's bytes as an upright RGB picture."""

from io import BytesIO

from PIL import Image, ImageOps


def decode(data: bytes, at_least: int | None = None) -> Image.Image:
    """Decode a photo, smaller if that is quicker, keeping its shorter side `at_least` long."""
    picture = Image.open(BytesIO(data))
    if at_least:
        picture.draft("RGB", (at_least, at_least))
    return ImageOps.exif_transpose(picture).convert("RGB")
