"""The example notebook, in a real kernel.

It gets a small sample, on the tests' own site. Set WHOLE_NOTEBOOK=1 to run it just as it is.
"""

import os

import nbformat
from nbclient import NotebookClient

from iconic_site.accounts.tokens import make_token
from pipeline.imports import sample
from tests.drivers.site import ROOT

NOTEBOOK = ROOT / "examples/tour.ipynb"
REDIRECT = """
import iconic_client
site = iconic_client.Iconic({url!r}, token={token!r})
iconic_client.Iconic = lambda folder: site
"""


def test_it_is_kept_without_outputs():
    assert not any(cell.get("outputs") for cell in nbformat.read(NOTEBOOK, 4).cells)


def test_it_runs_and_shows_picks_charts_and_tables(iconic, admin_user, tmp_path, monkeypatch):
    notebook = nbformat.read(NOTEBOOK, 4)
    if not os.environ.get("WHOLE_NOTEBOOK"):
        monkeypatch.setattr(sample, "SAMPLE_PHOTOS", 12)
        code = REDIRECT.format(url=iconic.url, token=make_token(admin_user, "notebook"))
        notebook.cells.insert(0, nbformat.v4.new_code_cell(code))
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
