"""What is quantum in a reading: each step's entanglement, and each phrase's purity."""

import numpy as np
import pandas as pd

from qnlp_core.circuits.entanglement import purity, step_concurrence
from qnlp_core.explain.reading import Reading


def entanglement(reading: Reading) -> list[float | None]:
    """For each of `reading.phrases`, the concurrence of the step that made it.

    A single word has None, and so has a chunk whose circuit is not a tree of steps.
    """
    phrases = reading.phrases
    steps = {at: phrase.parts for at, phrase in enumerate(phrases) if phrase.parts}
    found: dict[int, float] = {}
    if steps:
        pairs = np.array([[phrases[part].bloch for part in parts] for parts in steps.values()])
        angles = np.array([[angle for _, angle in reading.gates_of(phrases[at])] for at in steps])
        values = step_concurrence(pairs[:, 0], pairs[:, 1], angles)
        found = dict(zip(steps, values.tolist(), strict=True))
    return [found.get(at) for at in range(len(phrases))]


def quantum_table(reading: Reading) -> pd.DataFrame:
    """A row for each step and each whole chunk, with its entanglement and its qubit's purity."""
    last = {phrase.chunk: phrase for phrase in reading.phrases}
    rows = [
        {
            "chunk": phrase.chunk + 1,
            "phrase": phrase.text,
            "whole chunk": phrase is last[phrase.chunk],
            "entanglement": np.nan if concurrence is None else concurrence,
            "purity": float(purity(np.array(phrase.bloch))),
        }
        for phrase, concurrence in zip(reading.phrases, entanglement(reading), strict=True)
        if phrase.parts or phrase is last[phrase.chunk]
    ]
    return pd.DataFrame(rows)
