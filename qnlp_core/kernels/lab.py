"""A run of the Kernel lab: a model that lives in memory, and what its figures need."""

import io
import tempfile
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

from qnlp_core.assets import RECIPES
from qnlp_core.backends.options import EXACT, Sampling
from qnlp_core.circuits.gates import Floats
from qnlp_core.kernels.design import CLASSIFIERS, REDUCTIONS, KernelSettings
from qnlp_core.kernels.model import KernelModel
from qnlp_core.kernels.rows import KernelData
from qnlp_core.kernels.training import RBF_SVM, train_kernel_model
from qnlp_core.models.card import Card
from qnlp_core.progress import Progress
from qnlp_core.training.grammar import Grammar
from qnlp_core.training.recipe import COUNTERFACTUALS

_HEAT_ROWS, _POINTS, _GRID = 80, 400, 45


@dataclass(frozen=True)
class Landscape:
    """The verdicts over the plane of the angles' two main directions, and some rows on it."""

    xs: Floats
    ys: Floats
    verdicts: Floats  # class indices, shape (ys, xs)
    points: pd.DataFrame  # x, y, label and text
    kernel: Floats  # of some rows, sorted by label
    kernel_labels: list[str]


@dataclass(frozen=True)
class LabRun:
    """A trained model. Its name gives its number and all of its settings."""

    number: int
    model: KernelModel
    backend: str
    data: str  # its training rows, in a few words
    split: str  # how its data was split, in a sentence
    landscape: Landscape
    archive: bytes  # the bundle, zipped

    @property
    def example(self) -> str:
        """A held-out text to try it on."""
        return str(self.landscape.points["text"].iloc[0])


def made_up_data(count: int = 1500) -> pd.DataFrame:
    """Good and bad financial news from the counterfactual grammar, for a user with no data set."""
    sentences = Grammar(RECIPES / COUNTERFACTUALS, seed=1).sentences(
        count, neutral_share=0, rule="event"
    )
    rows = pd.DataFrame(sentences, columns=["text", "label", "about"])
    return rows[["text", "label"]].drop_duplicates("text").assign(split="")


def landscape(model: KernelModel, rows: pd.DataFrame) -> Landscape:
    """What the figures of a run show, from a sample of labelled rows."""
    rows = rows.sample(min(len(rows), _POINTS), random_state=0)
    angles = model.angles(list(rows["text"]))
    plane = PCA(min(2, *angles.shape)).fit(angles)
    flat = np.pad(plane.transform(angles), ((0, 0), (0, 2 - plane.n_components_)))
    margin = model.design.bandwidth / 10
    xs, ys = (np.linspace(column.min() - margin, column.max() + margin, _GRID) for column in flat.T)
    grid = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)[:, : plane.n_components_]
    verdicts = model.decide(plane.inverse_transform(grid)).argmax(1).reshape(_GRID, _GRID)
    points = rows[["text", "label"]].assign(x=flat[:, 0], y=flat[:, 1])
    order = np.argsort(rows["label"].to_numpy()[:_HEAT_ROWS], kind="stable")
    return Landscape(
        xs,
        ys,
        verdicts,
        points,
        model.decide.similarity(angles[order]),
        list(rows["label"].iloc[order]),
    )


def _data_name(rows: KernelData) -> str:
    classes = "/".join(sorted(set(rows.train["label"])))
    return f"{len(rows.train):,} rows of {rows.name} ({classes})"


def run_name(rows: KernelData, design: KernelSettings, sampling: Sampling) -> str:
    """Two runs have the same name only if they have the same settings."""
    backend = "" if sampling.backend == EXACT else f", on {sampling.backend}"
    return f"{design.describe()}{backend}; {_data_name(rows)}"


def train_run(
    number: int, rows: KernelData, design: KernelSettings, sampling: Sampling, progress: Progress
) -> LabRun:
    """Train a model. Its bundle is on disk only for as long as it takes to load and zip it."""
    name = f"Run {number}: {run_name(rows, design, sampling)}"
    card = Card(name=name, summary=f"Trained on {rows.name}.", terms="Those of its data.")
    archive = io.BytesIO()
    with (
        tempfile.TemporaryDirectory() as folder,
        zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as zipped,
    ):
        model = train_kernel_model(rows, design, Path(folder) / "model", card, sampling, progress)
        for path in model.bundle.folder.iterdir():
            zipped.write(path, f"kernel-run-{number}/{path.name}")
    words = sampling.backend, _data_name(rows), rows.describe()
    return LabRun(number, model, *words, landscape(model, rows.held_out), archive.getvalue())


def _row(run: LabRun) -> dict[str, object]:
    card, design = run.model.card, run.model.design
    circuit = {
        "entanglement": design.entanglement,
        "bandwidth": design.bandwidth,
        "backend": run.backend,
    }
    return {
        "run": run.number,
        "macro-F1": card.scores[0].macro_f1,
        "RBF SVM": card.baselines[RBF_SVM][0].macro_f1,
        "classifier": CLASSIFIERS[design.classifier],
        "features": f"{design.features} {REDUCTIONS[design.reduction]}",
        **(circuit if design.has_circuit else dict.fromkeys(circuit)),
        "Haar": design.haar_levels,
        "data": run.data,
    }


def run_table(runs: Iterable[LabRun]) -> pd.DataFrame:
    """A row for each run: its exact macro-F1, that of a classical SVM, and its settings."""
    return pd.DataFrame(map(_row, runs))
