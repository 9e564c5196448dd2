"""Word attributions: each chunk's attribution, divided among its words."""

from dataclasses import replace

import numpy as np

from qnlp_core.circuits.gates import Floats
from qnlp_core.explain.phrases import pruned
from qnlp_core.explain.shapley import Attributions
from qnlp_core.language.chunks import Sentence
from qnlp_core.models.classifier import Classifier

_EVEN = 1e-6  # added to each word's weight, so that words with no gain divide a remainder evenly


def word_attributions(model: Classifier, sentence: Sentence, chunks: Attributions) -> Floats:
    """Shape (words, classes). The words of each chunk add up to its row of `chunks.values`.

    A chunk is built up word by word, in its own derivation with the missing words pruned, and is
    scored alone after each. A word's attribution is the score that it adds, averaged over the two
    directions of reading. Both orders keep every phrase together, as the orders of an Owen value
    (Owen 1977) do, and the mean is the Shapley value wherever words interact only in pairs.

    Under an additive head the gains add up to the chunk's attribution. Under any other, the rest,
    which comes from the other chunks, is divided in proportion to the gains' sizes.
    """
    variants = [
        replace(sentence, chunks=(pruned(chunk, kept),))
        for chunk in sentence.chunks
        if (count := len(chunk.words)) > 1
        for size in range(1, count + 1)
        for kept in (range(size), range(count - size, count))
    ]
    scores, values = model.sentence_scores(variants) - chunks.baseline, []
    for chunk, whole in zip(sentence.chunks, chunks.values, strict=True):
        if (count := len(chunk.words)) == 1:
            values.append(whole[None])
            continue
        own, scores = scores[: 2 * count].reshape(count, 2, -1), scores[2 * count :]
        steps = np.diff(own, axis=0, prepend=0)
        gains = (steps[:, 0] + steps[::-1, 1]) / 2
        weights = np.abs(gains) + _EVEN
        values.append(gains + (whole - gains.sum(0)) * weights / weights.sum(0))
    return np.concatenate(values)
