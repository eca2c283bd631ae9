"""TensorFlow's public set of 3,670 Flickr photos of five flowers, all CC BY 2.0."""

import hashlib
import re
from collections.abc import Iterable
from tempfile import TemporaryFile

from pipeline.errors import UserError
from pipeline.sources.entries import Entry
from pipeline.sources.files.folders import arrange
from pipeline.sources.files.places import StagingArea
from pipeline.sources.files.reading import Reading
from pipeline.sources.files.unpacking import unpack
from pipeline.sources.web.client import Client, RateLimit
from pipeline.vision.decode import BadPhoto

URL = "https://storage.googleapis.com/download.tensorflow.org/example_images/flower_photos.tgz"
SIZE = 228_813_984
SHA256 = "4c54ace7911aaffe13a365c34f650e71dd5bf1be0a58b464e5a7183e3e595d9c"
PIECE_BYTES = 4_000_000
FOLDER = "flower_photos/"
SERVER = RateLimit("The flower set’s server")
LICENCE = {"licence": "CC BY 2.0", "licence_url": "https://creativecommons.org/licenses/by/2.0/"}


class WrongDigest(UserError):
    pass


def piece_starts() -> range:
    return range(0, SIZE, PIECE_BYTES)


def download_pieces(client: Client, start: int) -> dict[int, bytes]:
    """The piece at `start` or, from a mirror that ignores ranges, all of them."""
    span = f"bytes={start}-{min(start + PIECE_BYTES, SIZE) - 1}"
    url = client.mirrors.get("flowers", URL)
    try:
        data = client.download(url, SERVER, {"Range": span})
    except BadPhoto as error:
        raise UserError(f"The flower set could not be downloaded. {error}") from error
    if len(data) == SIZE:
        return {each: data[each : each + PIECE_BYTES] for each in piece_starts()}
    return {start: data}


def list_flowers(pieces: Iterable[bytes], staging: StagingArea) -> list[Entry]:
    with TemporaryFile() as file:
        file.writelines(pieces)
        file.seek(0)
        if hashlib.file_digest(file, "sha256").hexdigest() != SHA256:
            raise WrongDigest("The download differs from the published flower set; retry it.")
        tree = unpack(file, "The flower set", staging, Reading())
    licences = staging.read(tree.pop(f"{FOLDER}LICENSE.txt")).decode(errors="replace")
    credits = {}
    for line in licences.splitlines():
        # A line gives the author before the photo's page or, now and then, after it.
        if match := re.fullmatch(
            r"(\S+) CC-BY (?:by (.*) - )?(http\S+)(?: - by (.*))?", line.strip()
        ):
            credits[FOLDER + match[1]] = {"page": match[3], "author": match[2] or match[4] or ""}
    return [
        entry._replace(**LICENCE, **credits.get(entry.source, {}))  # type: ignore[arg-type]
        for entry in arrange(tree, "flowers", "", staging)
    ]
