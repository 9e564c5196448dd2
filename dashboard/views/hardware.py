from dataclasses import replace
from functools import partial

import streamlit as st

from qnlp_core.backends.devices import DEVICES, title
from qnlp_core.backends.export import export_programs, formats
from qnlp_core.backends.options import MAX_NOISE, Sampling
from qnlp_core.backends.packing import compiled_circuit
from qnlp_core.circuits.tket import to_tket
from qnlp_core.errors import LensError
from qnlp_core.explain.explainer import explain_on
from qnlp_core.figures.circuit import HOW_TO_READ, circuit_figure
from qnlp_core.figures.hardware import convergence
from qnlp_core.figures.style import class_colours
from qnlp_core.studies.shots import device_costs, settling
from qnlp_dashboard import (
    inputs,
    inspector,
    picker,
    saved_jobs,
    shot_result,
    state,
    submit,
    widgets,
)
from qnlp_dashboard.access import while_signed_in
from qnlp_dashboard.errors import show_error

IDEAL, NOISY = "Ideal shots", "Noisy emulator"
KINDS = {IDEAL: "shots", "Emulator": "{}LE", NOISY: "{}-noisy"}
SHOTS = [50, 100, 200, 500, 1000, 2000, 5000, 10_000]
CONFIDENCE = 0.99
TICKS = (True, False)

lens = picker.lens()
st.subheader("What would a quantum computer measure?")
st.caption(
    "A quantum computer finds each arrow by running its circuit many times. Each run is a shot. "
    "See what that does to the verdict, and what it would cost."
)
banner = st.empty()
text = inputs.sentence_box(lens)
subject = (text, lens.model.sha256)
reading = state.remembered("reading", subject, lambda: lens.read(text)).chunked

submit.restore_from_url()
first, second, third, fourth = st.columns(4)
device = first.selectbox(
    "Device", DEVICES, format_func=title, **state.linked("device", DEVICES[0], DEVICES)
)
kind = second.selectbox("Run on", KINDS, **state.linked("kind", IDEAL, list(KINDS)))
shots = third.select_slider(
    "Shots for each chunk and basis", SHOTS, **state.linked("shots", 500, SHOTS)
)
noise = fourth.slider(
    "Noise (x published rates)",
    0,
    MAX_NOISE,
    disabled=kind != NOISY,
    **state.linked("noise", 1, range(MAX_NOISE + 1)),
)
with st.container(horizontal=True, vertical_alignment="center"):
    start = st.button("Run", type="primary")
    mitigate = st.checkbox("Correct readout error", **state.linked("mitigate", True, TICKS))
    adaptive = st.checkbox(
        f"Stop once the verdict is {CONFIDENCE:.0%} settled",
        **state.linked("adaptive", False, TICKS),
    )
state.put("seed", state.get("seed", 0) + start)
sampling = Sampling(
    KINDS[kind].format(device),
    shots,
    state.get("seed"),
    noise if kind == NOISY else 1,
    mitigate,
    CONFIDENCE if adaptive else None,
    device,
)

result = state.get("run")
current = result is not None and result.is_of(reading) and result.sampling == sampling
running = st.empty()
if start or (kind == IDEAL and not current):
    with running.container():
        st.button("Cancel")  # any click starts the page again, which ends the run
        try:
            with widgets.progress_bar() as progress:
                record = explain_on(reading, sampling, progress=progress)
        except LensError as error:
            with running:
                show_error(error)
        else:
            state.put("run", result := shot_result.Result(record, reading, sampling))
            running.empty()

with st.container():
    if result is None or not result.is_of(reading):
        st.info("Press Run to measure this sentence's circuits.")
    else:
        if result.sampling != sampling:
            changed = replace(result.sampling, seed=sampling.seed) != sampling
            why = "The settings have changed" if changed else "The last run did not finish"
            st.warning(f"**Stale.** {why}, and this is an earlier result. Press Run for a new one.")
        shot_result.show(result, "simulated")

st.subheader("What it takes")
left, right = st.columns([3, 2])
with left:
    st.caption(f"All chunks in all three bases, in the cheapest programs, at {shots:,} shots.")
    widgets.table(
        state.remembered("costs", (subject, shots), lambda: device_costs(reading, shots)), "costs"
    )
    st.caption(f"The programs for {title(device)}, each download with its index:")

    def archive(kind: str) -> bytes:
        return export_programs([(reading.subject, reading.texts)], shots, device, kind).archive()

    with st.container(horizontal=True):
        for name in formats(device):
            st.download_button(
                f"Programs as {name.upper()}",
                while_signed_in(partial(archive, name)),
                f"programs-{device}-{name}.zip",
                on_click="ignore",
            )
with right:
    label = lens.classes[reading.verdict_index]
    steps = state.remembered("convergence", subject, lambda: settling(reading))
    widgets.chart(
        convergence(
            steps,
            reading.probabilities[reading.verdict_index],
            label,
            class_colours(lens.classes)[label],
        ),
        "convergence",
        "With more ideal shots the interval closes on the exact value (dashed).",
        steps,
    )

nexus = st.container()  # filled last, because it may have to wait for the service
st.subheader("Logical and compiled")
logical = reading.subject.circuits[inspector.chunk_picker(reading)]
st.caption(HOW_TO_READ)
left, right = st.columns(2)
with left:
    widgets.chart(
        circuit_figure(to_tket(logical), columns=14), "logical", "As the model defines it"
    )
with right:
    widgets.chart(
        circuit_figure(compiled_circuit(logical), columns=14),
        "compiled",
        f"Simplified, in the native gates of {title(device)}, with qubits reset (0) and used again",
    )
with nexus:
    saved_jobs.section(reading, sampling)
if waiting := saved_jobs.outstanding(saved_jobs.visitors_jobs()):
    banner.info(f"You have {len(waiting)} job(s) [on Nexus](#nexus) that are not collected yet.")
