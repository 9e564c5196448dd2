"""The Kernel lab's form for training a model."""

from pathlib import Path

import pandas as pd
import streamlit as st

from qnlp_core.backends.options import Sampling
from qnlp_core.circuits.pauli import ENTANGLEMENTS
from qnlp_core.errors import LensError
from qnlp_core.files.labelled import read_labelled
from qnlp_core.files.table import Table
from qnlp_core.kernels.design import MAX_LEVELS, KernelSettings
from qnlp_core.kernels.lab import made_up_data, run_experiment
from qnlp_core.kernels.rows import KernelData
from qnlp_dashboard import inputs, state, widgets
from qnlp_dashboard.settings import Settings
from qnlp_dashboard.text import literal

MADE_UP, UPLOAD = "Made-up financial news", "Upload a file"
CLASSIFIERS = {
    "qsvc": "Quantum SVM",
    "vqc": "Variational (VQC)",
    "svm": "Classical RBF SVM",
}
REDUCTIONS = {"supervised": "Supervised scores", "pca": "PCA of counts"}
BACKENDS = ["exact", "shots", "H2-1LE", "H2-1-noisy"]


def _data() -> tuple[str, pd.DataFrame] | None:
    files = {Path(path).name: path for path in Settings.current().data}
    options = [MADE_UP, *files, UPLOAD]
    name = st.selectbox("Data set", options, **state.bound("lab data", MADE_UP, options))
    if name != UPLOAD:
        return name, state.remembered(
            "lab rows",
            name,
            lambda: read_labelled(Table(Path(files[name]))) if name in files else made_up_data(),
        )
    if (
        upload := inputs.uploaded_table("lab", "A file with a text column and a label column")
    ) is None:
        return None
    return upload[0].path.name, state.remembered(
        "lab rows", upload[1], lambda: read_labelled(upload[0])
    )


def _form() -> None:
    if (data := _data()) is None:
        return
    name, labelled = data
    found = sorted(set(labelled["label"]))[:50]
    with st.form("lab"):
        first, second, third, fourth = st.columns(4)
        design = KernelSettings.model_validate(
            {
                "reduction": first.selectbox(
                    "Features from", REDUCTIONS, format_func=REDUCTIONS.__getitem__
                ),
                "features": second.number_input("Features (qubits)", 1, 10, 3),
                "haar_levels": third.number_input("Haar levels", 0, MAX_LEVELS, 0),
                "entanglement": fourth.selectbox("Entanglement", ENTANGLEMENTS),
                "classifier": first.selectbox(
                    "Classifier", CLASSIFIERS, format_func=CLASSIFIERS.__getitem__
                ),
                "bandwidth": second.number_input("Bandwidth (radians)", 0.01, 3.0, 0.2, 0.05),
            }
        )
        backend = third.selectbox(
            "Backend", BACKENDS, help="An emulator takes about 40 training rows."
        )
        most = fourth.number_input("Most training rows", 10, 12_000, 1500)
        classes = st.multiselect(
            "Classes", found, [label for label in found if label != "neutral"][:10]
        )
        pressed = st.form_submit_button("Train", type="primary")
    if pressed:
        rows = KernelData.of(name, labelled[labelled["label"].isin(classes)], "dev", most)
        with widgets.progress_bar() as progress:
            state.put("experiment", run_experiment(rows, design, Sampling(backend, 200), progress))


def form() -> None:
    """An error here leaves the page's other tab standing."""
    try:
        _form()
    except LensError as error:
        st.error(literal(error))
