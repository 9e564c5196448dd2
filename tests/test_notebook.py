"""The notebook runs in a real kernel, and is stored with no outputs."""

import nbformat
from nbclient import NotebookClient

from tests.samples import ROOT


def test_the_notebook_runs_draws_and_leaves_a_record_that_verifies(tmp_path, qnlp, monkeypatch):
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR"):
        monkeypatch.setenv(name, str(tmp_path / name))
    notebook = nbformat.read(ROOT / "docs/first_steps.ipynb", as_version=4)
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") for cell in notebook.cells)

    client = NotebookClient(notebook, timeout=600, startup_timeout=600)
    client.execute(cwd=str(tmp_path))

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    kinds = {kind for output in outputs for kind in output.get("data", {})}
    assert {"text/html", "application/vnd.plotly.v1+json"} <= kinds
    assert qnlp("verify", tmp_path / "record.json").returncode == 0
