"""Every limit on training a kernel model, checked before any work. This loads no torch."""

import math
from collections import Counter
from collections.abc import Collection, Iterable

from qnlp_core.backends.options import EXACT, SHOTS, Sampling
from qnlp_core.circuits.gates import MAX_QUBITS
from qnlp_core.errors import OptionError
from qnlp_core.kernels.design import MAX_LEVELS, KernelSettings

MAX_ROWS = 12_000  # of a training kernel, which then takes 1.2 GB
MAX_SAMPLED_ROWS = 2_000  # its repair takes cubic time
MAX_EMULATED = 3_000  # circuits for one matrix
FOLDS = 5  # from which supervised features come
LEARNERS = 6  # that give them


def most_training_rows(backend: str) -> int:
    """How many rows a kernel on this backend takes, after Haar compression."""
    return {EXACT: MAX_ROWS, SHOTS: MAX_SAMPLED_ROWS}.get(backend, math.isqrt(2 * MAX_EMULATED))


def most_scored_rows(backend: str, circuits_each: int) -> int | None:
    """How many rows can be scored on this backend, if it has a limit."""
    return None if backend in (EXACT, SHOTS) else MAX_EMULATED // circuits_each


def check_haar(levels: int, sizes: Iterable[int]) -> None:
    """`sizes` are the training rows of each class."""
    if not 0 <= levels <= MAX_LEVELS:
        raise OptionError(f"Haar levels must be from 0 to {MAX_LEVELS}.")
    if (fewest := min(sizes)) < 2**levels:
        raise OptionError(
            f"{levels} Haar level(s) need {2**levels} training rows in each class, "
            f"and one class has only {fewest}."
        )


def check_outcomes(features: int, classes: int) -> None:
    if classes > 2**features:
        raise OptionError(
            f"A VQC with {features} feature(s) has too few outcomes for {classes} classes."
        )


def learners_needed(features: int, classes: int) -> int:
    """A learner gives one supervised feature for two classes, and otherwise one for each class."""
    each = 1 if classes == 2 else classes
    allowed = range(each, min(each * LEARNERS, MAX_QUBITS) + 1, each)
    if not allowed:
        raise OptionError(
            f"Supervised features serve at most {MAX_QUBITS} classes, and the rows have {classes}."
        )
    if features not in allowed:
        raise OptionError(
            f"With {classes} classes, supervised features must number one of: "
            f"{', '.join(map(str, allowed))}."
        )
    return features // each


def _check_rows(levels: int, sizes: Collection[int], backend: str) -> None:
    """It advises Haar compression only at a level that these rows allow, and that is enough."""

    def left(level: int) -> int:
        return sum(math.ceil(size / 2**level) for size in sizes)

    limit = most_training_rows(backend)
    if left(levels) <= limit:
        return
    possible = [level for level in range(MAX_LEVELS + 1) if 2**level <= min(sizes)]
    enough = next((level for level in possible if left(level) <= limit), None)
    rounding = len(sizes) if levels else 0  # each class may keep one odd row
    raise OptionError(
        f"A kernel on {backend} takes at most {limit:,} training rows, and this has "
        f"{left(levels):,}{' after Haar compression' * bool(levels)}. Train on at most "
        f"{(limit - rounding) * 2**levels:,} rows"
        + (f", or use {enough} Haar level(s)." if enough else ".")
    )


def check_request(design: KernelSettings, labels: Iterable[str], sampling: Sampling) -> None:
    """Refuse settings that training rows with these labels, or this backend, cannot meet."""
    sizes = Counter(labels).values()
    if len(sizes) < 2:
        raise OptionError(f"Training needs two classes or more, and these rows have {len(sizes)}.")
    if not design.has_circuit and sampling.backend != EXACT:
        raise OptionError(f"A classical SVM has no circuit to run on {sampling.backend}.")
    if design.reduction == "supervised":
        learners_needed(design.features, len(sizes))
        if min(sizes) < FOLDS:
            raise OptionError(
                f"Supervised features need {FOLDS} different training rows in each class, "
                f"and one class has only {min(sizes)}."
            )
    check_haar(design.haar_levels, sizes)
    if design.classifier == "vqc":
        check_outcomes(design.features, len(sizes))
    else:
        _check_rows(design.haar_levels, sizes, sampling.backend)
