"""SHAP and integrated gradients on a fine-tuned encoder, with their libraries' usual settings."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from qnlp_core.circuits.gates import Floats
from qnlp_core.errors import FileError
from qnlp_core.explain.phrases import Span
from qnlp_core.explain.reading import TextReading, softmax
from qnlp_core.extras import require
from qnlp_core.language.words import Word
from qnlp_core.studies.rationales import Explained
from qnlp_core.training.encoder import Encoder
from qnlp_core.training.pretrained import half_precision

_STEPS = 50


def by_word(words: Sequence[Word], pieces: Sequence[Span], values: Floats) -> Floats:
    """Each piece's value goes to the word that it overlaps most. Punctuation's goes to none."""
    starts, ends = np.array(pieces).T
    overlaps = np.array([np.minimum(w.end, ends) - np.maximum(w.start, starts) for w in words])
    weights = values * (overlaps.max(0) > 0)
    return np.bincount(overlaps.argmax(0), weights, len(words)).astype(float)


def explained_teacher(folder: Path, classes: int) -> Explained:
    """Both methods attribute the verdict's logit less the mean logit, as our scores are defined.

    Args:
        folder: A saved encoder, whose classes are in the order of our model's.
        classes: How many there are.
    """
    if not (folder / "config.json").is_file():
        raise FileError(f"{folder} holds no saved encoder: it has no config.json.")
    shap, captum = require("shap", extra="bench"), require("captum.attr", extra="bench")
    encoder = Encoder(str(folder), classes)
    network, tokenizer = encoder.network.eval(), encoder.tokenizer

    def centred(**batch: torch.Tensor) -> torch.Tensor:
        with half_precision("cpu"):  # as the teacher runs when it labels
            logits = network(**batch).logits.float()
        return logits - logits.mean(1, keepdim=True)

    @torch.no_grad()
    def scores(texts: Sequence[str]) -> Floats:
        batches = (list(map(str, texts[at : at + _STEPS])) for at in range(0, len(texts), _STEPS))
        options = {"padding": True, "truncation": True, "return_tensors": "pt"}
        return torch.cat([centred(**tokenizer(b, **options)) for b in batches]).double().numpy()

    explainer = shap.Explainer(scores, tokenizer)
    gradients = captum.LayerIntegratedGradients(
        lambda ids: centred(input_ids=ids), network.get_input_embeddings()
    )

    def by_shap(reading: TextReading) -> Floats:
        text = reading.sentence.text
        values = explainer([text], batch_size=_STEPS, silent=True).values[0][
            :, reading.verdict_index
        ]
        pieces = tokenizer(text, return_offsets_mapping=True)["offset_mapping"]
        return by_word(reading.sentence.words, pieces, values)

    def by_gradients(reading: TextReading) -> Floats:
        """From padding in place of every piece but the first and last."""
        found = tokenizer(reading.sentence.text, truncation=True, return_offsets_mapping=True)
        ids = torch.tensor([found["input_ids"]])
        blank = ids.clone()
        blank[:, 1:-1] = tokenizer.pad_token_id
        values = gradients.attribute(ids, blank, reading.verdict_index, n_steps=_STEPS)[0].sum(1)
        return by_word(reading.sentence.words, found["offset_mapping"], values.detach().numpy())

    return Explained(
        "teacher",
        lambda edits: softmax(scores([text for _, text in edits])),
        {"SHAP": by_shap, "integrated gradients": by_gradients},
    )
