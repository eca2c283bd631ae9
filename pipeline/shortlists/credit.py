"""What to call a photo outside the site, and how to credit it."""

import re
from urllib.parse import unquote

from pipeline.models import Photo
from pipeline.names import plain_name
from pipeline.sources.entries import web_address
from pipeline.storage.archives import safe_name

# By `Image.format`. A file keeps its own extension if that is here, or else gets the first.
EXTENSIONS = {
    "JPEG": ("jpg",),
    "PNG": ("png",),
    "GIF": ("gif",),
    "BMP": ("bmp",),
    "WEBP": ("webp",),
    "AVIF": ("avif",),
    "HEIF": ("heic", "heif", "hif"),
    "TIFF": ("tif", "tiff"),
    "PPM": ("pnm", "ppm", "pgm", "pbm", "pfm"),
    "JPEG2000": ("jp2", "j2k", "j2c", "jpx", "jpf"),
}
KNOWN = {"jpeg", "jpe", "jfif", "mpo"}.union(*EXTENSIONS.values())
QUOTED_TITLE = re.compile("“(.+)” by ")  # as in a line from Flickr, whose photos go by number


def title_and_extension(photo: Photo) -> tuple[str, str]:
    """Most titles are the last part of a path or address. The extension suits the real format."""
    source = photo.source
    if web_address(source):
        source = unquote(re.split(r"[?#]", source)[0])
    name = plain_name(re.split(r"[/\\]", source.rstrip("/\\"))[-1]).removeprefix("File:")
    stem, _, given = name.rpartition(".")
    right = EXTENSIONS[photo.image.format]
    extension = given.lower() if given.lower() in right else right[0]
    if quoted := QUOTED_TITLE.match(photo.attribution):
        return quoted[1], extension
    return (stem if given.lower() in KNOWN else "") or name or "photo", extension


def file_name(photo: Photo, rank: int, among: int) -> str:
    title, extension = title_and_extension(photo)
    digits = max(2, len(str(among)))  # so that the names sort in order
    return f"{rank:0{digits}}-{safe_name(title) or 'photo'}.{extension}"


def credit_line(photo: Photo) -> str:
    """Title, author, licence and link. Words that the author asks for are given unchanged."""
    title, _ = title_and_extension(photo)
    author, licence, asked = map(plain_name, (photo.author, photo.licence, photo.attribution))
    if not author.strip("?-"):
        author = ""
    if not asked:
        parts = [f"“{title}” by {author}" if author else f"“{title}”, author unknown"]
    else:
        parts = [asked if QUOTED_TITLE.match(asked) else f"“{title}”, {asked}"]
        if author not in asked:
            parts.append(f"by {author}")
    if not licence:
        parts.append("licence" if photo.licence_url else "licence unknown")
    elif licence not in asked:
        parts.append(licence)
    terms = f" ({photo.licence_url})" if photo.licence_url else ""
    return plain_name(f"{', '.join(parts)}{terms}, {photo.page or photo.url or 'link unknown'}")
