from dataclasses import replace

import streamlit as st

from qnlp_core.backends.export import EXPORTS, export_programs
from qnlp_core.backends.options import DEVICES, MAX_NOISE, Sampling
from qnlp_core.backends.packing import compiled_circuit
from qnlp_core.circuits.tket import to_tket
from qnlp_core.explain.explainer import explain_on
from qnlp_core.figures.circuit import HOW_TO_READ, circuit_figure
from qnlp_core.figures.hardware import convergence
from qnlp_core.figures.sphere import bloch_sphere
from qnlp_core.figures.style import class_colours
from qnlp_core.studies.shots import device_costs, measured_chunks, settling
from qnlp_dashboard import inputs, inspector, picker, state, submit, widgets

lens = picker.lens()
st.caption(
    "A quantum computer finds each arrow by running its circuit many times. Each run is a shot. "
    "See what that does to the verdict, and what it would cost."
)
text = inputs.sentence_box(lens)
reading = state.remembered("reading", (text, lens.model.sha256), lambda: lens.read(text)).chunked
KINDS = {"Ideal shots": "shots", "Emulator": "{}LE", "Noisy emulator": "{}-noisy"}
SHOTS = [50, 100, 200, 500, 1000, 2000, 5000, 10_000]
first, second, third, fourth = st.columns(4)
device = first.selectbox("Device", DEVICES, **state.bound("device", DEVICES[0]))
kind = second.selectbox("Run on", KINDS, **state.bound("kind", "Ideal shots"))
shots = third.select_slider("Shots for each chunk and basis", SHOTS, **state.bound("shots", 500))
noise = fourth.slider(
    "Noise (x published rates)",
    0,
    MAX_NOISE,
    disabled=kind != "Noisy emulator",
    **state.bound("noise", 1),
)
with st.container(horizontal=True, vertical_alignment="center"):
    start = st.button("Run", type="primary")
    mitigate = st.checkbox("Correct readout error", **state.bound("mitigate", True))
    adaptive = st.checkbox("Stop once the verdict is 99% settled", **state.bound("adaptive", False))
sampling = Sampling(
    KINDS[kind].format(device),
    shots,
    state.get("seed", 0),
    noise,
    mitigate,
    0.99 if adaptive else None,
)
subject = (text, lens.model.sha256)

if start or (kind == "Ideal shots" and state.get("run", (None, None))[:2] != (subject, sampling)):
    sampling = replace(sampling, seed=sampling.seed + start)
    state.put("seed", sampling.seed)
    cancel = st.empty()
    cancel.button(
        "Cancel"
    )  # any click starts the page again, which ends the run at its next report
    with widgets.progress_bar() as progress:
        state.put("run", (subject, sampling, explain_on(reading, sampling, progress=progress)))
    cancel.empty()

run = state.get("run")
if run is None or run[0] != subject:
    st.info("Press Run to measure this sentence's circuits.")
else:
    record, label = run[2], lens.classes[reading.label]
    widgets.verdict(record)
    kept = min(chunk.kept for chunk in record.chunks)
    st.markdown(
        f"Measured with the **{record.backend}** backend. On {record.measurement.device} this run "
        f"would cost **{record.measurement.hqc:,.1f} HQC**, Quantinuum's unit of credit."
        + (f" Post-selection kept {kept:.1%} of the shots in the worst chunk." if kept < 1 else "")
    )
    left, right = st.columns(2)
    with left:
        how = "Dotted arrows are exact. Solid ones are measured, with 95% bars."
        widgets.chart(bloch_sphere(record, lens.card.axes, reading.bloch.tolist()), "measured", how)
    with right:
        steps = state.remembered("convergence", subject, lambda: settling(reading))
        drawn = convergence(
            steps, reading.probabilities[reading.label], label, class_colours(lens.classes)[label]
        )
        widgets.chart(
            drawn,
            "convergence",
            "With more ideal shots the interval closes on the exact value (dashed).",
            steps,
        )
    widgets.table(measured_chunks(record))
    widgets.download_evidence(
        "Record with its counts (JSON)", record.to_json, "record.json", lens.model.bundle
    )

st.subheader("What it takes")
st.caption(f"All chunks in all three bases, packed into the cheapest programs, at {shots:,} shots.")
widgets.table(state.remembered("costs", (subject, shots), lambda: device_costs(reading, shots)))
with st.container(horizontal=True):
    for name, (ending, _) in EXPORTS.items():
        st.download_button(
            f"Programs as {name.upper()}",
            lambda name=name: export_programs(
                [(reading.subject, reading.texts)], shots, device, name
            ).joined(),  # type: ignore[misc]
            f"programs{ending}",
            on_click="ignore",
        )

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
        "In native gates, with qubits reset (0) and used again",
    )
submit.form(reading, sampling)
