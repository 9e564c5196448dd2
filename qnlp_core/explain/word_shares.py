"""From a chunk down to its words."""

from dataclasses import replace

import numpy as np
import pandas as pd

from qnlp_core.circuits.gates import Floats
from qnlp_core.explain.reading import Reading
from qnlp_core.explain.shapley import shapley_values
from qnlp_core.language.tokens import NAME


def word_shares(reading: Reading, chunk: int, target: int) -> pd.DataFrame:
    """The words' Shapley values, where an absent word is a nameless one in the same tree.

    They add up to the score's fall when every word of the chunk is blanked in that way.
    """
    whole, ansatz = reading.sentence.chunks[chunk], reading.model.ansatz
    blanks = [word._replace(key=NAME, label="NAME") for word in whole.words]

    def score(subsets: Floats) -> Floats:
        variants = [
            replace(
                whole,
                words=tuple(
                    w if on else b for w, b, on in zip(whole.words, blanks, row, strict=True)
                ),
            )
            for row in subsets
        ]
        bloch = np.repeat(reading.bloch[None], len(subsets), axis=0)
        bloch[:, chunk] = ansatz(ansatz.encode(variants))[0].cpu().numpy()
        return reading.scores_with(bloch)

    values = shapley_values(score, len(whole.words)).values[:, target]
    return pd.DataFrame({"word": [word.text for word in whole.words], "contribution": values})
