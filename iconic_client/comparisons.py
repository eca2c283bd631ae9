"""Sending models' images and their prompts, in whatever form a user has them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from iconic_client import uploads
from iconic_client.connection import Connection
from iconic_client.errors import IconicError
from iconic_client.files import AnyPath, existing, is_picture, png_of
from iconic_client.finding import Finder, if_photo
from iconic_client.frames import is_frame
from iconic_client.sources import is_path, table_file
from iconic_client.uploads import Content, Pair

if TYPE_CHECKING:
    import pandas as pd
    from PIL.Image import Image

Picture: TypeAlias = "AnyPath | Image"
Pictures: TypeAlias = "AnyPath | Sequence[Picture] | Mapping[Any, Picture | Sequence[Picture]]"
Models: TypeAlias = "AnyPath | pd.DataFrame | Mapping[str, Pictures]"
Prompts: TypeAlias = "AnyPath | pd.DataFrame | Mapping[Any, str] | Sequence[str]"
Files = list[Pair]

IMAGE = re.compile(r"\.(jpe?g|jfif|png|gif|bmp|webp|avif|hei[cf]|tiff?|mpo|jp2|p[pg]m)$", re.I)
ARCHIVE = re.compile(r"\.(zip|tar|tgz|tbz2|txz|tar\.(gz|bz2|xz))$", re.I)
TABLE = re.compile(r"\.(csv|tsv|xlsx)$", re.I)


class Material:
    """Gathers the files of one comparison."""

    def __init__(self, connection: Connection, encoding: str) -> None:
        self._connection, self._encoding = connection, encoding
        self._pictures: dict[str, Content] = {}  # by the cells that stand for them in a table
        self._finders: dict[str, Finder] = {}  # for the table of "images", and that of "prompts"
        self._named: dict[str, dict[str, str]] = {}  # for each, its cells' files' names to be

    def send(self, models: Any, prompts: Any) -> dict[str, Any]:
        """Give the fields of the request that makes the study."""
        fields: dict[str, Any] = {}
        if is_plain_list(prompts):
            prompts = list(prompts)
            models = by_position(models, len(prompts))
        if prompts is not None:
            prompts = as_table(prompts)
            fields["prompts"] = self._read(self._table(prompts, "prompts"), "prompts")
        if isinstance(models, Mapping):
            files, fields["models"] = self._by_model(models, prompts)
        elif is_path(models) and existing(models).is_dir():
            files = wanted_in(existing(models), "", IMAGE, TABLE)
        elif is_path(models) and ARCHIVE.search(str(models)):
            files = [(existing(models).name, existing(models))]
        else:
            files = self._listed(models)
        return fields | {"images": uploads.send(self._connection, files + self._named_files())}

    def _by_model(self, models: Mapping[str, Any], prompts: Any) -> tuple[Files, dict[str, str]]:
        if not models:
            raise IconicError("There is no model to compare; give each one's name and images.")
        loose = {name: given for name, given in models.items() if not is_path(given)}
        samples = samples_by_id(loose, prompts)
        if len(loose) == len(models):  # a table says exactly which prompt each is for
            import pandas as pd

            rows = [(one, str(name), each) for name in samples for one, each in samples[name]]
            table = pd.DataFrame(rows, columns=["prompt", "model", "file"])
            return self._listed(table), {str(name): str(name) for name in models}
        files: Files = []
        names: dict[str, str] = {}
        for name, given in models.items():
            folder = folder_for(str(name), names)
            if name in loose:
                files += in_folder(folder, samples[name])
            elif (path := existing(given)).is_dir():
                files += wanted_in(path, f"{folder}/", IMAGE)
            elif archive := ARCHIVE.search(path.name):
                files.append((folder := folder + archive[0], path))
            else:
                raise IconicError(f"“{path}” is neither a folder nor an archive of images.")
            names[folder] = str(name)
        return files, names

    def _listed(self, table: Any) -> Files:
        file = self._table(table, "images")
        self._read(file, "images")
        return [(file[0] if TABLE.search(file[0]) else f"{file[0]}.csv", file[1])]

    def _table(self, table: Any, of: str) -> Pair:
        if is_frame(table):
            self._finders[of] = Finder(Path())
            table = table.copy()
            for column in table.select_dtypes(object, exclude="string"):
                table[column] = list(map(self._as_cell, table[column]))
        elif is_path(table):
            self._finders[of] = Finder(existing(table).parent)
        return table_file(table, of)

    def _as_cell(self, value: Any) -> Any:
        if not is_picture(value):
            return value
        self._pictures[cell := f"picture-{len(self._pictures) + 1}.png"] = partial(png_of, value)
        return cell

    def _read(self, file: Pair, of: str) -> dict[str, Any]:
        """The site reads a table, and says which files it names."""
        upload = uploads.send(self._connection, [file])
        asked = {"table": upload, "of": of, "encoding": self._encoding}
        self._named[of] = self._connection.post("image-tables", asked)
        return upload

    def _named_files(self) -> Files:
        files: dict[str, Content] = {}
        for of, named in self._named.items():
            for cell, name in named.items():
                found = self._pictures.get(cell) or self._find(cell, of)
                if found and files.setdefault(name, found) != found:
                    raise IconicError(f"“{cell}” is another file in each table; rename one.")
        return list(files.items())

    def _find(self, cell: str, of: str) -> Content | None:
        """A path starts at its own table's folder. A reference may also lie among the images."""
        for table in (of, "images"):
            if table in self._finders and (path := self._finders[table](cell)):
                return if_photo(path.resolve())
        return None


def is_plain_list(prompts: Any) -> bool:
    """Whether they have no ids. Nor has a series whose index only counts its rows."""
    if prompts is None or is_path(prompts) or is_frame(prompts) or isinstance(prompts, Mapping):
        return False
    index = getattr(prompts, "index", None)
    return not hasattr(prompts, "items") or (type(index).__name__ == "RangeIndex")


def by_position(models: Any, count: int) -> dict[str, dict[int, Any]]:
    """Files' names are never matched with positions, since either may count from 0 or from 1."""
    if not isinstance(models, Mapping) or any(
        is_path(given) or is_picture(given) or isinstance(given, Mapping)
        for given in models.values()
    ):
        raise IconicError(
            "A list of prompts goes with a list of images for each model; "
            "otherwise give the prompts by id, as a dict or a table."
        )
    numbered = {model: dict(enumerate(given)) for model, given in models.items()}
    for model, images in numbered.items():
        require_count(model, len(images), count)
    return numbered


def require_count(model: str, images: int, prompts: int) -> None:
    if images != prompts:
        raise IconicError(f"“{model}” has {images:,} images for {prompts:,} prompts.")


def as_table(prompts: Any) -> Any:
    """A list's prompts are numbered from 0, and a series goes by its index."""
    if is_path(prompts) or is_frame(prompts):
        return prompts
    import pandas as pd

    by_id = prompts.items() if hasattr(prompts, "items") else enumerate(prompts)
    return pd.DataFrame(list(by_id), columns=["id", "prompt"])


def samples_by_id(models: Mapping[str, Any], prompts: Any) -> dict[str, list[tuple[str, Any]]]:
    """Each model's images, with the ids of their prompts."""
    found, lengths = {}, set()
    for model, given in models.items():
        if is_picture(given):
            raise IconicError(f"Give the images of “{model}” in a list, or a dict by prompt.")
        if hasattr(given, "items"):
            by_id = list(given.items())
        elif all(map(is_path, given := list(given))):
            by_id = [(Path(path).stem, path) for path in given]
        else:
            by_id = list(zip(ids_in_order(model, len(given), prompts), given, strict=True))
            lengths.add(len(given))
        found[model] = [(str(one), each) for one, held in by_id for each in samples_in(held)]
        if not found[model]:
            raise IconicError(f"There are no images of “{model}”.")
    if len(lengths) > 1:
        raise IconicError("The models' lists differ in length; give a dict by prompt for each.")
    return found


def samples_in(held: Any) -> Iterator[Any]:
    """None stands for a prompt that a model lacks."""
    for each in held if isinstance(held, list | tuple) else [held]:
        if is_path(each):
            yield existing(each)
        elif is_picture(each):
            yield each
        elif each is not None:
            raise IconicError(f"Give paths or Pillow images, not a {type(each).__name__}.")


def ids_in_order(model: str, count: int, prompts: Any) -> Sequence[Any]:
    if prompts is None:
        return range(count)
    if not is_frame(prompts) or "id" not in (*prompts.columns, prompts.index.name):
        raise IconicError(
            f"A list does not say which prompt each image of “{model}” is for; give a dict by "
            "id, or the prompts as a list or a data frame with `id`, in the same order."
        )
    require_count(model, count, len(prompts))
    return list(prompts.get("id", prompts.index))


def folder_for(model: str, taken: Mapping[str, str]) -> str:
    """Its name, as far as a folder can have it. The site's remarks on files use this."""
    folder = re.sub(r"[^\w-]+", "-", model).strip("_-")[:100] or "model"
    used = {other.casefold().partition(".")[0] for other in taken}
    while folder.casefold() in {*used, "reference", "references"}:  # which would be no model
        folder += "-"
    return folder


def in_folder(folder: str, samples: list[tuple[str, Any]]) -> Files:
    ids = [one for one, _ in samples]
    if len(set(ids)) < len(ids) or not all(re.fullmatch(r"\w[^/\\]*", one) for one in ids):
        raise IconicError(
            "Beside other models' folders, give one image for each id, and ids that files can be "
            "named by; or give all the models as one data frame of prompt, model and file."
        )
    return [
        (f"{folder}/{one}.png", partial(png_of, each) if is_picture(each) else each)
        for one, each in samples
    ]


def wanted_in(folder: Path, prefix: str, *kinds: re.Pattern[str]) -> Files:
    """Checkpoints and logs often lie beside a model's images, and stay where they are."""
    files = uploads.files_under(folder, prefix)
    return [(name, path) for name, path in files if any(kind.search(name) for kind in kinds)]
