"""A result from shots, beside the exact one and the settings that made it."""

from typing import NamedTuple

import streamlit as st

from qnlp_core.backends.devices import title
from qnlp_core.backends.options import BACKENDS, Sampling, is_noiseless
from qnlp_core.explain.reading import Reading
from qnlp_core.explain.record import Explanation, ShotRecord
from qnlp_core.figures.sphere import bloch_sphere
from qnlp_core.studies.shots import measured_chunks
from qnlp_dashboard import widgets
from qnlp_dashboard.text import literal


class Result(NamedTuple):
    record: Explanation
    exact: Reading
    sampling: Sampling

    def is_of(self, reading: Reading) -> bool:
        ours = self.record.text, self.record.model.sha256
        return ours == (reading.sentence.text, reading.model.sha256)


def settings_text(sampling: Sampling) -> str:
    shots = f"{sampling.shots:,} shots for each chunk and basis"
    parts = [f"adaptive with at most {shots}" if sampling.adaptive else shots]
    if not is_noiseless(sampling.backend):
        if not BACKENDS[sampling.backend].paid:
            parts.append(f"{sampling.noise:g} times the published noise")
        parts.append(f"readout error {'corrected' if sampling.mitigate else 'not corrected'}")
    return ", ".join([*parts, f"seed {sampling.seed}"])


def _cost_text(shots: ShotRecord) -> str:
    if not shots.jobs:
        return (
            f"On {title(shots.device)} this run would cost **{shots.hqc:,.2f} HQC**, "
            "Quantinuum's unit of credit."
        )
    jobs = ", ".join(f"`{key}`" for key in shots.jobs)
    if shots.billed is None:
        return f"Paid for as job {jobs}, at a price of **{shots.hqc:,.2f} HQC**."
    return f"Paid for as job {jobs}. Nexus billed **{shots.billed:,.2f} HQC**."


def show(result: Result, key: str) -> None:
    record, exact, sampling = result
    assert record.measurement is not None
    widgets.verdict(record, exact.model)
    label, chance = (
        exact.model.classes[exact.verdict_index],
        exact.probabilities[exact.verdict_index],
    )
    agreement = "the same verdict" if label == record.label else "**another verdict**"
    lines = [
        f"Exact circuits give {agreement}: **{literal(label)}, {chance:.1%}**.",
        f"Measured with the **{record.backend}** backend: {settings_text(sampling)}.",
        record.measurement.settling,
        _cost_text(record.measurement),
    ]
    st.markdown("  \n".join(filter(None, lines)))
    left, right = st.columns([2, 3])
    with left:
        how = "Dotted arrows are exact. Solid ones are measured, with 95% bars."
        sphere = bloch_sphere(record, exact.model.card.axes, exact.bloch.tolist())
        widgets.chart(sphere, f"{key} sphere", how)
    with right, st.container(key=f"{key} numbers"):
        st.caption("Each chunk's Bloch vector and attribution, with 95% errors.")
        widgets.table(measured_chunks(record, exact), f"{key}-vectors")
        widgets.download_evidence(
            f"{key.capitalize()} record with its counts (JSON)",
            record.to_json,
            "record.json",
            exact.model.bundle,
        )
