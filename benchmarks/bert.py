"""BERT-base and its explainers. Its head is untrained, which changes no timing."""

from collections.abc import Sequence
from functools import cache

import shap
import torch
import transformers
from captum.attr import LayerIntegratedGradients

from qnlp_core.circuits.gates import Floats

NAME = "google-bert/bert-base-uncased"


class Bert:
    def __init__(self) -> None:
        transformers.logging.set_verbosity_error()
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(NAME)
        self.network = transformers.AutoModelForSequenceClassification.from_pretrained(
            NAME, num_labels=3
        )
        self.network.eval().requires_grad_(False)
        self._shap = shap.Explainer(self.logits, self.tokenizer)

    @torch.inference_mode()
    def logits(self, texts: Sequence[str]) -> Floats:
        batch = self.tokenizer(list(map(str, texts)), padding=True, return_tensors="pt")
        return self.network(**batch).logits.numpy()

    def score_all(self, texts: Sequence[str]) -> None:
        by_length = sorted(texts, key=lambda text: len(self.tokenizer.tokenize(text)))
        for at in range(0, len(texts), 32):
            self.logits(by_length[at : at + 32])

    def shap(self, text: str) -> None:
        self._shap([text], batch_size=50, silent=True)

    def integrated_gradients(self, text: str) -> None:
        pieces = self.tokenizer(text, return_tensors="pt")["input_ids"]
        method = LayerIntegratedGradients(
            lambda ids: self.network(ids).logits, self.network.bert.embeddings
        )
        method.attribute(pieces, torch.zeros_like(pieces), target=0, n_steps=50)


@cache
def bert() -> Bert:
    return Bert()
