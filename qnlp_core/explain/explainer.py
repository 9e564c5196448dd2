"""Putting an explanation together."""

import numpy as np

from qnlp_core.backends.backend import Backend
from qnlp_core.backends.options import EXACT, Sampling
from qnlp_core.backends.tomography import Measurement
from qnlp_core.explain import record
from qnlp_core.explain.axes import ablate_axes
from qnlp_core.explain.confidence import confidence
from qnlp_core.explain.interventions import BlochScale
from qnlp_core.explain.reading import Reading
from qnlp_core.explain.record import Explanation, ShotRecord
from qnlp_core.explain.responses import Case, respond
from qnlp_core.explain.sampling import cost, measured, run_shots
from qnlp_core.explain.uncertainty import uncertainty
from qnlp_core.language.reader import READER_VERSION
from qnlp_core.progress import Progress, quiet

MAX_CURVES = 8
FLIP_RISK = 0.025  # one end of a 95% interval


def _reason(reading: Reading) -> str:
    """The verdict in one sentence: its strongest support, and any real opposition."""
    label, shares = reading.model.classes[reading.label], reading.shares.values[:, reading.label]
    texts = [" ".join(text.split()) for text in reading.texts]
    best, worst = int(shares.round(9).argmax()), int(shares.round(9).argmin())
    head_start = reading.shares.baseline[reading.label]
    if shares[best] <= 0 or head_start > 2 * shares[best]:
        return f"{label.capitalize()}, because nothing in it points clearly to anything else."
    reason = f"{label.capitalize()}, mainly because of “{texts[best]}”"
    opposed = shares[worst] < -0.2 * shares[best]
    return reason + (f", although “{texts[worst]}” points the other way." if opposed else ".")


def _scaling(reading: Reading, target: int) -> record.InterventionRecord:
    chunks = reading.strongest(target, MAX_CURVES)
    found = respond(BlochScale(), [Case(reading, (chunk,), target) for chunk in chunks])
    scores = (reading.scores[target] + found.changes).tolist()
    curves = [
        record.Curve(chunk=chunk, score=score, probability=probability)
        for chunk, score, probability in zip(
            chunks, scores, found.probabilities.tolist(), strict=True
        )
    ]
    return record.InterventionRecord(
        **vars(found.metrics()), strengths=found.strengths.tolist(), curves=curves
    )


def _chunks(reading: Reading, target: int) -> list[record.ChunkRecord]:
    shares = reading.shares
    return [
        record.ChunkRecord(
            text=reading.sentence.text_of(chunk),
            start=chunk.start,
            end=chunk.end,
            type=chunk.type,
            bloch=reading.bloch[at].tolist(),
            attribution=shares.values[at, target],
            attribution_error=None if shares.errors is None else shares.errors[at, target],
            kept=reading.kept[at],
            words=[record.WordRecord(**word._asdict()) for word in chunk.words],
            tree=list(chunk.steps),
        )
        for at, chunk in enumerate(reading.sentence.chunks)
    ]


def build_explanation(
    exact: Reading, target: str | None = None, backend: str = EXACT, shots: ShotRecord | None = None
) -> Explanation:
    """From the exact vectors, or from the counts in `shots`. It draws no new shots."""
    reading, errors = exact, None
    if shots is not None:
        counts = Measurement(np.array(shots.counts), np.array(shots.shots), shots.readout_error)
        reading, errors = measured(exact, counts), counts.errors
    model, sentence, at = reading.model, reading.sentence, reading.target(target)
    verdict = model.verdict(sentence, reading.probabilities)
    spread = None if errors is None else uncertainty(reading, errors, at)
    doubts = list(verdict.doubts)
    if spread and spread.flip_chance > FLIP_RISK:
        doubts.append(f"Shot noise could flip this verdict (a {spread.flip_chance:.0%} chance).")
    if shots is not None and not counts.counts.sum(-1).all():
        doubts.append("Post-selection left some chunk with no shot at all. Take more shots.")
    unknown = (word for chunk in sentence.chunks for word in model.unknown_words(chunk))
    return Explanation(
        reader=READER_VERSION,
        text=sentence.text,
        model=record.ModelId(name=model.name, sha256=model.sha256),
        backend=backend,
        label=verdict.label,
        probabilities=dict(zip(model.classes, reading.probabilities.tolist(), strict=True)),
        needs_review=bool(doubts),
        review_reasons=doubts,
        reason=_reason(reading),
        confidence=confidence(reading.probabilities),
        score=record.TargetScore(
            target=model.classes[at], value=reading.scores[at], baseline=reading.shares.baseline[at]
        ),
        chunks=_chunks(reading, at),
        unknown_words=list(dict.fromkeys(unknown)),
        axes=ablate_axes(model, reading.head_input),
        interventions={BlochScale.name: _scaling(reading, at)},
        measurement=shots,
        bloch_errors=None if errors is None else errors.tolist(),
        uncertainty=spread,
    )


def explain_on(
    exact: Reading,
    sampling: Sampling,
    target: str | None = None,
    backend: Backend | None = None,
    progress: Progress = quiet,
) -> Explanation:
    """Run the circuits as `sampling` says. Pass `backend` to keep one spending cap over several."""
    # Whatever can refuse the request does so here, before any shot is paid for.
    explanation = build_explanation(exact, target)
    if sampling.backend == EXACT:
        return explanation
    run = run_shots(exact, sampling, backend or sampling.open(), progress)
    shots = ShotRecord(
        seed=sampling.seed,
        noise=sampling.noise,
        adaptive=sampling.adaptive,
        device=sampling.device,
        hqc=cost(exact, run.rounds, sampling.device),
        readout_error=run.measurement.readout_error,
        shots=run.measurement.shots.tolist(),
        counts=run.measurement.counts.tolist(),
    )
    return build_explanation(exact, target, sampling.backend, shots)
