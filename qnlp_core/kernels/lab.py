"""One experiment for the Kernel lab: a model that lives in memory, and what its figures need."""

import io
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

from qnlp_core.assets import RECIPES
from qnlp_core.backends.options import Sampling
from qnlp_core.circuits.gates import Floats
from qnlp_core.kernels.design import KernelSettings
from qnlp_core.kernels.model import KernelModel
from qnlp_core.kernels.rows import KernelData
from qnlp_core.kernels.training import train_kernel_model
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
class Experiment:
    model: KernelModel
    landscape: Landscape
    archive: bytes  # the bundle, zipped


def made_up_data(count: int = 1500) -> pd.DataFrame:
    """Good and bad financial news from the counterfactual grammar, for a user with no data set."""
    sentences = Grammar(RECIPES / COUNTERFACTUALS, seed=1).sentences(
        count, neutral_share=0, rule="event"
    )
    rows = pd.DataFrame(sentences, columns=["text", "label", "about"])
    return rows[["text", "label"]].drop_duplicates("text").assign(split="")


def landscape(model: KernelModel, rows: pd.DataFrame) -> Landscape:
    rows = rows.sample(min(len(rows), _POINTS), random_state=0)
    angles = model.angles(list(rows["text"]))
    plane = PCA(min(2, *angles.shape)).fit(angles)
    flat = np.pad(plane.transform(angles), ((0, 0), (0, 2 - plane.n_components_)))
    xs, ys = (np.linspace(column.min() - 0.05, column.max() + 0.05, _GRID) for column in flat.T)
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


def run_experiment(
    rows: KernelData, design: KernelSettings, sampling: Sampling, progress: Progress
) -> Experiment:
    """The bundle is on disk only for as long as it takes to load and zip it."""
    card = Card(
        name="your kernel model", summary=f"Trained on {rows.name}.", terms="Those of its data."
    )
    archive = io.BytesIO()
    with (
        tempfile.TemporaryDirectory() as folder,
        zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as zipped,
    ):
        model = train_kernel_model(rows, design, Path(folder) / "model", card, sampling, progress)
        for path in model.bundle.folder.iterdir():
            zipped.write(path, f"kernel-model/{path.name}")
    return Experiment(model, landscape(model, rows.held_out), archive.getvalue())
