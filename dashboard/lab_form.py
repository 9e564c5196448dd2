"""The Kernel lab's form for training a model, and the runs that a visitor has trained."""

from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from qnlp_core.backends.options import EXACT, Sampling
from qnlp_core.circuits.gates import MAX_QUBITS
from qnlp_core.circuits.pauli import ENTANGLEMENTS
from qnlp_core.files.labelled import read_labelled
from qnlp_core.files.table import Table
from qnlp_core.kernels.design import CLASSIFIERS, MAX_LEVELS, KernelSettings
from qnlp_core.kernels.lab import LabRun, made_up_data, run_name, train_run
from qnlp_core.kernels.limits import MAX_ROWS, most_training_rows
from qnlp_core.kernels.rows import KernelData, with_classes
from qnlp_dashboard import inputs, state, widgets
from qnlp_dashboard.settings import ServerSettings

MADE_UP, UPLOAD = "Made-up financial news", "Upload a file"
REDUCTIONS = {"supervised": "Supervised scores", "pca": "PCA of counts"}
BACKENDS = [EXACT, "shots", "H2-1LE", "H2-1-noisy"]
MAX_RUNS = 10  # each holds a model in memory
_SHOTS, _ROWS, _LISTED_CLASSES = 200, 1500, 50


def runs() -> list[LabRun]:
    """The visitor's runs, the newest first."""
    return list(state.get("lab runs", {}).values())[::-1]


def _labelled(table: Table, key: object) -> tuple[pd.DataFrame, object] | None:
    found = table.label_column()
    default = None if found is None else table.columns[found]
    column = st.selectbox(
        "The column that holds the labels",
        table.columns,
        None,
        **state.bound(f"lab labels {key}", default, table.columns),
    )
    if column is None:
        st.info("Choose the column that holds the labels.")
        return None
    key = key, column
    return state.remembered("lab rows", key, lambda: read_labelled(table, label_column=column)), key


def _data() -> tuple[str, pd.DataFrame, object] | None:
    """The data set's name, its rows, and a key that changes with them."""
    files = {Path(path).name: path for path in ServerSettings.current().data}
    options = [MADE_UP, *files, UPLOAD]
    name = st.selectbox("Data set", options, **state.bound("lab data", MADE_UP, options))
    if name == MADE_UP:
        return name, state.remembered("lab rows", name, made_up_data), name
    source: tuple[Table, object] | None
    if name in files:
        source = state.remembered("lab table", name, lambda: Table(Path(files[name]))), name
    else:
        source = inputs.uploaded_table("lab", "A file with a text column and a label column")
    if source is None or (found := _labelled(*source)) is None:
        return None
    return source[0].path.name, *found


def _choice(place: Any, label: str, options: Any, **extra: Any) -> str:
    """A list whose first option is the default."""
    options = list(options)
    return place.selectbox(label, options, **extra, **state.bound(label, options[0], options))


def _settings() -> tuple[KernelSettings, Sampling, int]:
    """The model's settings, its backend and its most rows. Only those that apply are shown."""
    first, second, third, fourth = st.columns(4)
    classifier = _choice(first, "Classifier", CLASSIFIERS, format_func=CLASSIFIERS.get)
    default, backend = KernelSettings.model_validate({"classifier": classifier}), EXACT
    chosen = {
        "classifier": classifier,
        "reduction": _choice(second, "Features from", REDUCTIONS, format_func=REDUCTIONS.get),
        "features": third.number_input(
            "Features", 1, MAX_QUBITS, **state.bound("lab features", default.features)
        ),
        "haar_levels": fourth.number_input(
            "Haar levels", 0, MAX_LEVELS, **state.bound("lab haar", default.haar_levels)
        ),
    }
    most = first.number_input("Most training rows", 10, MAX_ROWS, **state.bound("lab most", _ROWS))
    if default.has_circuit:
        chosen["entanglement"] = _choice(second, "Entanglement", ENTANGLEMENTS)
        bandwidth = state.bound(f"lab bandwidth {classifier}", default.bandwidth)
        chosen["bandwidth"] = round(
            third.number_input("Bandwidth (radians)", 0.01, 3.0, step=0.05, **bandwidth), 2
        )
        limit = f"A kernel on an emulator takes {most_training_rows(BACKENDS[-1])} training rows."
        backend = _choice(fourth, "Backend", BACKENDS, help=limit)
    return KernelSettings.model_validate(chosen), Sampling(backend, _SHOTS), most


def form() -> None:
    """Training the same settings on the same rows again, as by a double click, adds no run."""
    if (data := _data()) is None:
        return
    name, labelled, key = data
    design, sampling, most = _settings()
    found = sorted(labelled["label"].value_counts().index[:_LISTED_CLASSES])
    default = [label for label in found if label != "neutral" or len(found) == 2][:10]
    classes = st.multiselect("Classes", found, **state.bound(f"lab classes {key}", default, found))
    if not st.button("Train", type="primary", disabled=len(classes) < 2):
        return
    rows = KernelData.of(name, with_classes(labelled, classes), "dev", most)
    kept, identity = dict(state.get("lab runs", {})), (key, most, run_name(rows, design, sampling))
    if (run := kept.pop(identity, None)) is None:
        number = 1 + max((run.number for run in runs()), default=0)
        with widgets.progress_bar() as progress:
            run = train_run(number, rows, design, sampling, progress)
    state.put("lab runs", dict([*kept.items(), (identity, run)][-MAX_RUNS:]))
    state.put("lab shown", [shown.number for shown in runs()[:2]])
    st.rerun()
