"""Putting an explanation together."""

from typing import Any

import numpy as np

from qnlp_core.backends.backend import Backend
from qnlp_core.backends.options import EXACT, Sampling
from qnlp_core.backends.tomography import Measurement
from qnlp_core.explain import record
from qnlp_core.explain.axes import ablate_axes
from qnlp_core.explain.confidence import confidence
from qnlp_core.explain.interventions import BlochScale
from qnlp_core.explain.path import path_steps
from qnlp_core.explain.reading import Reading, TextReading
from qnlp_core.explain.reason import reason
from qnlp_core.explain.record import Explanation, ShotRecord
from qnlp_core.explain.responses import Case, respond
from qnlp_core.explain.sampling import measured, run_shots, shot_record
from qnlp_core.explain.uncertainty import Uncertainty, uncertainty
from qnlp_core.language.reader import READER_VERSION
from qnlp_core.progress import Progress, quiet

MAX_CURVES = 8
FLIP_RISK = 0.025  # one end of a 95% interval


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
    attributions = reading.chunk_attributions
    return [
        record.ChunkRecord(
            text=reading.sentence.text_of(chunk),
            start=chunk.start,
            end=chunk.end,
            type=chunk.type,
            role=chunk.role,
            bloch=reading.bloch[at].tolist(),
            attribution=attributions.values[at, target],
            attribution_error=None
            if attributions.errors is None
            else attributions.errors[at, target],
            kept=reading.kept[at],
            words=[record.WordRecord(**word._asdict()) for word in chunk.words],
            tree=list(chunk.steps),
        )
        for at, chunk in enumerate(reading.sentence.chunks)
    ]


def _chunk_detail(reading: Reading, target: int) -> dict[str, Any]:
    phrases = reading.phrases
    steps = path_steps(reading.sentence.text, phrases)
    turns = [step for step in steps if step.kind != "keeps"]
    return {
        "chunks": _chunks(reading, target),
        "phrases": [record.PhraseState(start=p.start, end=p.end, bloch=p.bloch) for p in phrases],
        "turns": [
            record.Turn(start=phrases[t.phrase].start, end=phrases[t.phrase].end, text=t.text)
            for t in turns
        ],
        "axes": ablate_axes(reading.model, reading.head_input),
        "interventions": {BlochScale.name: _scaling(reading, target)},
    }


def shot_doubts(shots: ShotRecord, spread: Uncertainty) -> list[str]:
    """The reasons for review that come from taking too few shots."""
    doubts = []
    if spread.flip_chance > FLIP_RISK:
        doubts.append(f"Shot noise could flip this verdict (a {spread.flip_chance:.0%} chance).")
    if ((np.sum(shots.counts, -1) == 0) & (np.array(shots.shots) > 0)).any():
        doubts.append("Post-selection left some chunk with no shot at all. Take more shots.")
    if shots.missing:
        doubts.append(f"The device did not take {shots.missing:,} of the shots that were ordered.")
    return doubts


def stored_counts(shots: ShotRecord) -> Measurement:
    return Measurement(np.array(shots.counts), np.array(shots.shots), shots.readout_error)


def build_explanation(
    exact: TextReading,
    target: str | None = None,
    backend: str = EXACT,
    shots: ShotRecord | None = None,
) -> Explanation:
    """From the exact reading, or from the counts in `shots`. It draws no new shots."""
    counts = stored_counts(shots) if shots else None
    reading = measured(exact.chunked, counts) if counts else exact
    model, sentence, at = reading.model, reading.sentence, reading.target(target)
    verdict = reading.verdict
    doubts = list(verdict.doubts)
    detail = _chunk_detail(reading, at) if isinstance(reading, Reading) else {}
    if shots and counts:
        spread = uncertainty(reading.chunked, counts.errors, at)
        doubts += shot_doubts(shots, spread)
        detail |= {"bloch_errors": counts.errors.tolist(), "uncertainty": spread}
    attributions = reading.word_attributions[:, at].tolist()
    return Explanation(
        reader=READER_VERSION,
        text=sentence.text,
        about=sentence.about,
        model=record.ModelId(name=model.name, sha256=model.sha256),
        backend=backend,
        label=verdict.label,
        probabilities=dict(zip(model.classes, reading.probabilities.tolist(), strict=True)),
        needs_review=bool(doubts),
        review_reasons=doubts,
        reason=reason(reading),
        confidence=confidence(reading.probabilities),
        score=record.TargetScore(
            target=model.classes[at],
            value=reading.scores[at],
            baseline=reading.chunk_attributions.baseline[at],
        ),
        words=[
            record.WordAttribution(text=w.text, start=w.start, end=w.end, attribution=value)
            for w, value in zip(sentence.words, attributions, strict=True)
        ],
        unknown_words=list(dict.fromkeys(model.unknown_in(sentence))),
        corrections=sentence.corrections,
        measurement=shots,
        encoding=model.encoding(sentence),
        **detail,
    )


def explain_on(
    exact: TextReading,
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
    run = run_shots(exact.chunked, sampling, backend or sampling.open(), progress)
    shots = shot_record(exact.chunked, sampling, run)
    return build_explanation(exact, target, sampling.backend, shots)
