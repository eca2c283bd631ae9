"""A zip of original files, as `category/01-name.jpg`, with their credit."""

from collections import Counter
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any

from pipeline.errors import UserError
from pipeline.shortlists.credit import file_name
from pipeline.shortlists.folders import COLUMNS, Folder
from pipeline.storage.archives import folder_names, zipped
from pipeline.storage.photos import read_original
from pipeline.tables.write import csv_file, csv_text
from pipeline.wording import counted, listed

TABLE, TEXT = "credits.csv", "credits.txt"
TABLE_COLUMNS = ("file", *COLUMNS)


class Archive:
    """With `by_method`, each method has a folder that holds its categories'."""

    def __init__(self, folders: Sequence[Folder], by_method: bool = False) -> None:
        self.folders, self.by_method = folders, by_method
        self.lost: list[str] = []  # the paths of files that storage no longer has
        if not any(folder.photos for folder in folders):
            raise UserError(
                " ".join(["There are no picks to download; run a method first.", *self.notes()[:1]])
            )

    def pieces(self) -> Iterator[bytes]:
        return zipped(self._files())

    def summary(self) -> list[str]:
        """What it holds, and what it lacks. Lost files are known only once it is written."""
        filled = [folder for folder in self.folders if folder.photos]
        photos = counted(sum(len(one.photos) for one in filled) - len(self.lost), "photo")
        categories = counted(len({one.category for one in filled}), "categor", "y,ies")
        methods = Counter(one.drawn_from for one in filled if one.drawn_from).most_common()
        used = listed([f"“{name}” ({counted(n, 'categor', 'y,ies')})" for name, n in methods])
        said = [f"{photos} of {categories}{f', from the picks of {used}' if used else ''}."]
        if vetoed := sum(one.vetoed for one in filled):
            said.append(f"It includes {counted(vetoed, 'vetoed photo')}; a shortlist never does.")
        if empty := [self._name(one) for one in self.folders if not one.photos]:
            said.append(f"Left out for having no picks: {listed(empty)}.")
        if self.lost:
            said.append(f"Left out because the stored file is missing: {listed(self.lost)}.")
        return said

    def notes(self) -> list[str]:
        return [f"{self._name(one)}: {note}" for one in self.folders for note in one.notes]

    def _name(self, folder: Folder) -> str:
        return f"{folder.category} ({folder.method})" if self.by_method else folder.category

    def _files(self) -> Iterator[tuple[str, bytes]]:
        methods = folder_names((one.method for one in self.folders), taken=(TABLE, TEXT))
        categories = folder_names((one.category for one in self.folders), taken=(TABLE, TEXT))
        rows: list[dict[str, Any]] = []
        lines = []
        for folder in self.folders:
            top = f"{methods[folder.method]}/" if self.by_method else ""
            heading = f"{folder.category}: {folder.method if folder.photos else 'no picks'}"
            lines += ["", heading, *(f"Note: {note}" for note in folder.notes)]
            for photo, row in zip(folder.photos, folder.rows(), strict=True):
                name = file_name(photo, row["rank"], len(folder.photos))
                path = f"{top}{categories[folder.category]}/{name}"
                try:
                    data = read_original(photo.image.sha256)
                except FileNotFoundError:
                    self.lost.append(path)
                    continue
                yield path, data
                rows.append({"file": path, **row})
                lines += [path, f"    {row['credit']}"]
        table = csv_text(TABLE_COLUMNS, map(itemgetter(*TABLE_COLUMNS), rows))
        yield TABLE, b"".join(csv_file(table))
        yield TEXT, "\n".join([*self.summary(), *lines, ""]).encode()
