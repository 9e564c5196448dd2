"""Keeping what a model knows while it is fine-tuned, and listing what changed all the same."""

import random
from collections.abc import Sequence

import pandas as pd
import torch

from qnlp_core.assets import RECIPES
from qnlp_core.files.splits import signature
from qnlp_core.language.chunks import Sentence
from qnlp_core.models.card import Failure
from qnlp_core.models.chunk_model import ChunkModel
from qnlp_core.training.data import Data
from qnlp_core.training.grammar import Grammar
from qnlp_core.training.loop import Examples
from qnlp_core.training.recipe import COUNTERFACTUALS

_MADE_UP = 4000
_REHEARSED, _COMPARED = 2000, 1000
_OWN_SHARE = 0.1  # the least that the user's rows get of each epoch


def _sentences(data: Data) -> list[str]:
    """Model-written sentences of every kind that ships, shuffled, with none of the user's own."""
    texts = [text for text, *_ in Grammar(RECIPES / COUNTERFACTUALS, seed=2).sentences(_MADE_UP)]
    for path in sorted((RECIPES / "written").glob("*.csv")):
        texts += list(pd.read_csv(path)["text"])
    own = data.held_out | set(data.rows["text"].map(signature))
    texts = [text for text in dict.fromkeys(texts) if signature(text) not in own]
    random.Random(0).shuffle(texts)
    return texts


def _sharing_words(texts: Sequence[str], examples: Examples, start: ChunkModel) -> list[str]:
    """The texts in turns: one for each word of the examples, then another for each, and so on."""
    seen = dict.fromkeys((word.key for s in examples.sentences for word in s.words), 0)
    turns = {}
    for text in texts:
        shared = seen.keys() & {token.key for token in start.tokenise(text)}
        turns[text] = min((seen[key] for key in shared), default=len(texts))
        seen |= {key: seen[key] + 1 for key in shared}
    return sorted(texts, key=turns.__getitem__)


def with_rehearsal(examples: Examples, start: ChunkModel, data: Data) -> Examples:
    """Add other sentences with the same words, under the starting model's own answers.

    Without them, a few overrides of one class would teach it to give that class to everything.
    """
    texts = _sharing_words(_sentences(data)[_COMPARED:], examples, start)[:_REHEARSED]
    sentences = [s for s in start.read_all(texts) if isinstance(s, Sentence)]
    answers = start.head(start.head_input(sentences)).softmax(1).float()
    repeats = max(1.0, _OWN_SHARE * len(sentences) / float(examples.rates.sum()))
    return Examples(
        [*examples.sentences, *sentences],
        torch.cat([examples.targets, answers]),
        torch.cat([examples.rates * repeats, torch.ones(len(sentences))]),
        None,
        examples.real,
    )


def changed_verdicts(start: ChunkModel, tuned: ChunkModel, data: Data) -> dict[str, object]:
    """For the card: the verdicts that differ, among sentences that were not rehearsed."""
    texts = _sentences(data)[:_COMPARED]
    before, after = (model.predict(texts)["predicted"] for model in (start, tuned))
    rows = zip(texts, before, after, strict=True)
    changed = [
        Failure(text=text, label=old, predicted=new) for text, old, new in rows if old != new
    ]
    return {"changed": changed, "compared": len(texts)}
