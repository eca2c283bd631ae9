"""From an archive to a tree of files in the staging area."""

from typing import IO

from pipeline.sources.entries import NOWHERE, Place, Tree, tree_of
from pipeline.sources.files.archives import read_archive
from pipeline.sources.files.places import StagingArea
from pipeline.sources.files.reading import Reading
from pipeline.wording import listed


def unpack(file: IO[bytes], name: str, staging: StagingArea, reading: Reading) -> Tree:
    files = [
        (member.name, Place(NOWHERE, member.fault) if member.fault else staging.put(member.data))
        for member in read_archive(file, name, reading)
    ]
    staging.flush()
    return gather(files, name, staging, reading)


def gather(
    files: list[tuple[str, Place]], source: str, staging: StagingArea, reading: Reading
) -> Tree:
    """A tree of files that may share names, as in a zip that was added to."""
    tree = tree_of(files)
    numbered = []
    for (given, place), name in zip(files, tree, strict=True):
        if name != given:
            numbered.append(name)
            if _differ(tree[given], place, staging):
                reading.namesakes.add(tree[given])
    if numbered:
        reading.notes.append(
            f"Some files in {source} share a name, so the later ones are called {listed(numbered)}."
        )
    return tree


def _differ(first: Place, second: Place, staging: StagingArea) -> bool:
    if NOWHERE in (first.kind, second.kind):
        return False
    if first.size != second.size:
        return True
    with staging.open(first) as file:
        data = file.read()
    with staging.open(second) as file:
        return file.read() != data
