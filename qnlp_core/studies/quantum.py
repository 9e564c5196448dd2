"""How much of a model's accuracy rests on superposition, and how much on entangling gates."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from qnlp_core.errors import OptionError
from qnlp_core.explain.interventions.quantum import Dephasing, EntanglerScale, StepFamily
from qnlp_core.explain.quantum import quantum_table
from qnlp_core.explain.reading import Reading, softmax
from qnlp_core.explain.responses import variant_scores
from qnlp_core.models import scoring
from qnlp_core.models.card import SplitScore
from qnlp_core.progress import Progress, quiet
from qnlp_core.studies.tables import Tables

_ENTANGLED = 0.01  # a concurrence that is more than rounding


def _verdicts(family: StepFamily, readings: Sequence[Reading], strength: float) -> scoring.Labels:
    """With every chunk of every sentence changed at once."""
    variants = [(r, family.apply(r, tuple(family.chunks(r)), strength)) for r in readings]
    decide = readings[0].model.calibration.decide
    return np.array([decide(row) for row in softmax(variant_scores(variants))])


def _accuracy_table(
    family: StepFamily, readings: Sequence[Reading], truth: scoring.Labels, progress: Progress
) -> pd.DataFrame:
    before, classes = np.array([r.verdict_index for r in readings]), len(readings[0].model.classes)
    rows: list[dict[str, float]] = []
    for strength in reversed(family.strengths):
        progress(family.title, len(rows), len(family.strengths))
        verdicts = _verdicts(family, readings, strength)
        score = SplitScore.of("", "", scoring.confusion(truth, verdicts, classes))
        rows.append(
            {
                "share left": 1 + strength,
                "accuracy": score.accuracy,
                "macro-F1": score.macro_f1,
                **dict(zip(("from", "to"), score.macro_f1_interval, strict=True)),
                "verdicts changed": float((verdicts != before).mean()),
            }
        )
    return pd.DataFrame(rows)


def quantum_tables(
    readings: Sequence[Reading], labels: Sequence[str], progress: Progress = quiet
) -> Tables:
    """From a model's readings of some sentences, and their true labels. Nothing is retrained."""
    if not any(map(Dephasing().chunks, readings)):
        raise OptionError("This needs a model with a tree ansatz, and a chunk of several words.")
    classes = readings[0].model.classes
    if unknown := set(labels) - set(classes):
        raise OptionError(f"The model has no class {min(unknown)!r}. It has: {', '.join(classes)}.")
    truth = np.array([classes.index(label) for label in labels])
    states = pd.concat(map(quantum_table, readings))
    steps, chunks = states["entanglement"].dropna(), states["purity"][states["whole chunk"]]
    summary = {
        "sentences": len(readings),
        "steps": len(steps),
        "mean entanglement": steps.mean(),
        f"steps above {_ENTANGLED}": (steps > _ENTANGLED).mean(),
        "chunks": len(chunks),
        "mean purity": chunks.mean(),
        "accuracy of the commonest class": np.bincount(truth).max() / len(truth),
    }
    return {
        "Entanglement (concurrence) of the steps, and purity of the chunks": pd.DataFrame(
            [summary]
        ),
        "Dephasing between steps: the share of coherence that is left": _accuracy_table(
            Dephasing(), readings, truth, progress
        ),
        "Weakening the entangling gates: the share of each angle that is left": _accuracy_table(
            EntanglerScale(), readings, truth, progress
        ),
    }
