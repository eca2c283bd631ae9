"""Adding, listing and removing photos."""

import os
import re
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from iconic_client.categories import Categories
from iconic_client.choices import Names, chosen, gallery, id_of, ids_of
from iconic_client.errors import IconicError
from iconic_client.files import AnyPath
from iconic_client.frames import frame_of, is_frame
from iconic_client.jobs import Job
from iconic_client.progress import say
from iconic_client.search import Search
from iconic_client.sources import Sending, table_file, with_categories
from iconic_client.uploads import send

if TYPE_CHECKING:
    import pandas as pd
    from PIL.Image import Image

MOST_NAMED = 10


class Import(Job):
    """`result` counts the photos that were `added`, `repeated` and `skipped`."""

    def table(self) -> "pd.DataFrame":
        """What became of every entry, and why."""
        return self._connection.table(f"imports/{self.id}/table")


class Photos(Categories, Search):
    def add(
        self,
        source: Any,
        category: str = "",
        *,
        encoding: str = "",
        folder: AnyPath = ".",
        wait: bool = True,
    ) -> Import:
        """Add photos from this machine, as `iconic add` would. Adding them again adds nothing.

        `source` is a folder, archive, manifest or photo; a data frame like a manifest, whose
        paths start at `folder`; paths or Pillow images; or a mapping of categories to those.
        """
        if isinstance(source, str) and not Path(source).expanduser().exists():
            service, _, words = source.partition(":")
            if re.fullmatch("commons|inaturalist|flickr", service, re.IGNORECASE):
                return self.add_from_web(service.lower(), words, category, wait=wait)
        if is_frame(source) and not category and not _has_categories(source):
            raise IconicError('Give a column category, or say which, as in category="fox".')
        sending = Sending(self._connection, "photos", encoding)
        if isinstance(source, str | os.PathLike) and "://" not in os.fspath(source):
            fields = sending.path(source)
        elif is_frame(source):
            fields = sending.frame(source, folder)
        else:
            fields = sending.listed(with_categories(source, category), folder)
        if unread := sending.upload.unread:
            say(*unread[:MOST_NAMED], f"Left out {len(unread):,} that cannot be read.")
        return self._import("imports", {**fields, "category": category}, wait)

    def add_from_web(
        self,
        service: str,
        words: str,
        category: str = "",
        *,
        count: int = 1000,
        any_licence: bool = False,
        contact: str = "",
        key: str = "",
        wait: bool = True,
    ) -> Import:
        """Search `commons`, which needs your `contact`, `inaturalist`, or `flickr` with a `key`."""
        search = {"service": service, "words": words, "category": category, "count": count}
        terms = {"any_licence": any_licence, "contact": contact, "key": key}
        return self._import("imports/search", search | terms, wait)

    def add_from_server(
        self, path: AnyPath, category: str = "", *, encoding: str = "", wait: bool = True
    ) -> Import:
        """Add what lies in one of the folders that the site's ICONIC_IMPORT_FOLDERS lists."""
        body = {"path": os.fspath(path), "category": category, "encoding": encoding}
        return self._import("imports/server", body, wait)

    def add_sample(self, *, wait: bool = True) -> Import:
        """Add the drawn sample, which needs no download."""
        return self._import("imports/sample", None, wait)

    def _import(self, path: str, body: dict[str, Any] | None, wait: bool) -> Import:
        job = Import(self._connection, self._connection.post(path, body))
        if wait and not job.wait().result["categories"]:
            raise IconicError("Nothing in it could be added; the reasons are above.")
        return job

    def add_boxes(
        self,
        source: "AnyPath | pd.DataFrame",
        *,
        subject: Literal["object", "sky"] = "object",
        labels: dict[str, str] | None = None,
        encoding: str = "",
        wait: bool = True,
    ) -> Job:
        """Add a table of `file,x0,y0,x1,y1`, or COCO JSON. `labels` maps labels to categories."""
        upload = send(self._connection, [table_file(source, "boxes")])
        meanings = [f"{label}={category}" for label, category in (labels or {}).items()]
        body = {"upload": upload, "subject": subject, "labels": meanings, "encoding": encoding}
        job = Job(self._connection, self._connection.post("box-imports", body))
        return job.wait() if wait else job

    def boxes(self) -> "pd.DataFrame":
        """Those that people drew. `sha256` joins them to `photos()`."""
        columns = ("sha256", "subject", "label", "origin", "counts", "x0", "y0", "x1", "y1")
        return frame_of(self._connection.items("boxes"), columns)

    def photos(self, category: Names = None) -> "pd.DataFrame":
        """A row for each photo of these pools, or of all."""
        return self._connection.table("exports/photos", category=chosen(category))

    def photo(
        self, photo: Any, size: Literal["original", "small", "large"] = "original"
    ) -> "Image":
        """As an upright Pillow image. Give its `photo_id`, or its row of any table."""
        from PIL import Image, ImageOps

        data = self._connection.fetch(f"photos/{id_of(photo)}/file", size=size)
        if data[4:8] == b"ftyp":  # as HEIC begins
            import pillow_heif

            pillow_heif.register_heif_opener()
        return ImageOps.exif_transpose(Image.open(BytesIO(data)))

    def save_photo(self, photo: Any, to: AnyPath) -> Path:
        """Write the very file that was added."""
        return self._connection.save(f"photos/{id_of(photo)}/file", to)

    def show(self, photos: "pd.DataFrame", most: int = 60) -> "pd.DataFrame":
        """The same rows, which a notebook shows as pictures."""
        return gallery(photos, self._connection, most=most)

    def move_photos(self, photos: Any, to: str) -> None:
        self._finish(*self._connection.post("photos/move", {"photos": ids_of(photos), "to": to}))

    def delete_photos(self, photos: Any, *, everywhere: bool = False) -> None:
        """Later imports leave them out. With `everywhere`, they leave studies too."""
        if everywhere:
            for id in ids_of(photos):
                self._finish(self._connection.delete(f"photos/{id}", everywhere=True))
        else:
            self._finish(*self._connection.post("photos/delete", {"photos": ids_of(photos)}))


def _has_categories(frame: "pd.DataFrame") -> bool:
    return "category" in (str(name).strip().lower() for name in [*frame, *frame.index.names])
