"""Bars and remarks, in a terminal or a notebook. A log gets only the remarks."""

import sys
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tqdm import tqdm

SHARE_ONLY = "{percentage:3.0f}%|{bar:20}| {elapsed} {desc}"


def in_notebook() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel")


def bar(title: str, total: float | None = None, unit: str = "") -> "tqdm":
    """It appears after a second, and goes when it is closed. Without a unit, it shows a share."""
    from tqdm import tqdm

    if in_notebook() and find_spec("ipywidgets"):
        from tqdm.notebook import tqdm
    return tqdm(
        desc=title,
        total=total,
        unit=unit if unit == "B" else f" {unit}",
        unit_scale=unit == "B",
        bar_format=None if unit or not total else SHARE_ONLY,
        file=sys.stdout if in_notebook() else sys.stderr,
        disable=not (in_notebook() or sys.stderr.isatty()),
        delay=1,
        miniters=0,
        mininterval=0.5 if in_notebook() else 0.1,
        leave=False,
    )


def say(*sentences: str) -> None:
    """Standard output is left to a script's own data. Notebooks show the other stream in red."""
    for sentence in filter(None, sentences):
        print(sentence, file=sys.stdout if in_notebook() else sys.stderr)
