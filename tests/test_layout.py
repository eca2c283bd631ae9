"""What import-linter's contracts cannot say."""

import tomllib
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import grimp
import pytest

ROOT = Path(__file__).parents[1]
APPS = ("iconic_site", "evaluation", "pipeline")


@pytest.mark.parametrize("app", APPS)
def test_an_app_has_at_most_ten_loose_modules(app):
    assert len([path for path in (ROOT / app).glob("*.py") if path.stem != "__init__"]) <= 10


def test_no_module_imports_itself_by_any_route():
    """This also sees a package's `__init__`, and imports inside functions or only for types."""
    graph = grimp.build_graph(*APPS, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    try:
        TopologicalSorter(imports).prepare()
    except CycleError as error:
        pytest.fail(" <- ".join(error.args[1]))


def test_every_part_of_evaluation_has_a_layer():
    """The other apps' contracts say so themselves; one that reaches into `kinds` cannot."""
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]
    (contract,) = [one for one in settings["contracts"] if one["name"] == "Inside evaluation"]
    graph = grimp.build_graph("evaluation", cache_dir=None)
    parts = graph.find_children("evaluation") | graph.find_children("evaluation.kinds")
    layered = {f"evaluation.{name}" for layer in contract["layers"] for name in layer.split(" | ")}
    assert parts - layered == {"evaluation.kinds"}
