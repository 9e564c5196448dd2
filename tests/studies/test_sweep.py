import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster

from qnlp_core.assets import RECIPES
from qnlp_core.models.bundle import open_bundle
from qnlp_core.training import loop
from qnlp_core.training.architecture import changed, settled
from qnlp_core.training.recipe import read_recipe
from tests.samples import made_up, write_csv

GRID = "--set", "head=additive,pairs", "--seeds", 2


@pytest.fixture
def recipe(tmp_path):
    write_csv(tmp_path / "d.csv", made_up(80))
    path = tmp_path / "small.toml"
    path.write_text('name = "small"\nschedule = {epochs = 2}\ndata = [{file = "d.csv"}]\n')
    return path


def bundles(folder):
    return [open_bundle(path) for path in pd.read_csv(folder / "runs.csv")["bundle"]]


def test_a_killed_sweep_resumes_and_a_cluster_gives_the_same_models(
    qnlp, recipe, tmp_path, monkeypatch
):
    epochs, save = [], loop._save

    def saving(*arguments):
        save(*arguments)
        epochs.append(None)
        if len(epochs) == 3:  # in the middle of the second run
            raise KeyboardInterrupt

    monkeypatch.setattr(loop, "_save", saving)
    assert qnlp("sweep", recipe, *GRID, "--output", tmp_path / "here").returncode != 0
    again = qnlp("sweep", recipe, *GRID, "--output", tmp_path / "here")
    assert ("4 runs, of which 1 are done" in again.stderr, len(epochs)) == (True, 4 * 2)

    table, trained = pd.read_csv(tmp_path / "here" / "results.csv"), bundles(tmp_path / "here")
    scores = np.reshape([bundle.card.scores[0].macro_f1 for bundle in trained], (2, 2))
    reach = 12.706 * np.ptp(scores, axis=1) / 2  # Student's t with one degree of freedom
    assert list(table["head"]) == ["additive", "pairs"]
    assert list(table["macro-F1"]) == pytest.approx(scores.mean(1))
    assert list(table["seeds to"]) == pytest.approx((scores.mean(1) + reach).clip(0, 1), abs=1e-4)
    assert "\\toprule" in (tmp_path / "here" / "results.tex").read_text()

    options = {"n_workers": 1, "threads_per_worker": 2, "dashboard_address": None}
    with LocalCluster(processes=False, host="127.0.0.1", protocol="tcp", **options) as cluster:
        there = "--output", tmp_path / "there", "--scheduler", cluster.scheduler_address
        assert qnlp("sweep", recipe, *GRID, *there).returncode == 0
    hashes = [bundle.manifest.sha256 for bundle in trained]
    assert [bundle.manifest.sha256 for bundle in bundles(tmp_path / "there")] == hashes
    assert len(set(hashes)) == 4


def test_changed_data_is_trained_on_afresh(qnlp, recipe, tmp_path):
    command = "sweep", recipe, "--seeds", 1, "--output", tmp_path / "out"
    assert "n/a" in qnlp(*command).stdout  # one seed has no interval of its own
    write_csv(tmp_path / "d.csv", made_up(81))
    assert "of which 0 are done" in qnlp(*command).stderr


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("head=additive,hat", "no head 'hat'"),
        ("schedule.epoch=1", "schedule.epoch"),
        ("schedule.epochs=1,0", "greater than or equal to 1"),
        ("name.first=1", "no setting"),
        ("head", "NAME=A,B"),
    ],
)
def test_a_bad_grid_is_refused_before_any_training(qnlp, recipe, tmp_path, setting, message):
    done = qnlp("sweep", recipe, "--set", setting, "--output", tmp_path / "out")
    assert (done.returncode, message in done.stderr, (tmp_path / "out").exists()) == (
        2,
        True,
        False,
    )


@pytest.mark.parametrize("path", sorted(RECIPES.glob("*.toml")), ids=lambda path: path.stem)
def test_the_checks_leave_a_shipped_recipe_as_it_is(path):
    assert settled(changed(read_recipe(path), {})).model_dump() == read_recipe(path).model_dump()
