"""The example notebook, in a real kernel."""

import nbformat
from nbclient import NotebookClient

from tests.drivers.site import ROOT

NOTEBOOK = ROOT / "examples/tour.ipynb"


def test_it_is_kept_without_outputs():
    assert not any(cell.get("outputs") for cell in nbformat.read(NOTEBOOK, 4).cells)


def test_it_runs_and_shows_picks_charts_and_tables(tmp_path):
    notebook = nbformat.read(NOTEBOOK, 4)
    NotebookClient(notebook, timeout=240, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [one for cell in notebook.cells for one in cell.get("outputs", ())]
    assert [one.text for one in outputs if one.get("name") == "stderr"] == []
    shown = [one.data for one in outputs if one.output_type == "execute_result"]
    html = "".join(one.get("text/html", "") for one in shown)
    assert html.count("<img") == html.count("<figcaption") > 10
    assert "Simulated raters, not people." in html
    assert "LANCZOS vs BILINEAR vs NEAREST" in html
    assert sum("image/png" in one for one in shown) == 3  # two charts and a photo
    assert list((tmp_path / "iconic-data/example-dataset/train/tulip").glob("*.jpg"))
