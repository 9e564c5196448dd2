"""Running a spaCy pipeline of `qnlp_core.training.parser` in under a third of spaCy's own time.

The weights and the formulas are the pipeline's. Only the order of the work differs, so scores
agree with those of its `pipe` up to rounding.
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch
from thinc.api import Model, NumpyOps
from torch import Tensor
from torch.nn import functional

_BATCH_SENTENCES = 192  # few enough for the layers' arrays to stay in the processor's cache
_NORM_EPSILON = 1e-8  # that of thinc's LayerNorm
# PyTorch compiles and keeps a convolution for each length, so lengths are multiples of this.
_ROW_MULTIPLE = 256
_FEWEST_IN_STEP = 12  # with fewer sentences, spaCy's own loop of moves is the faster


class _TorchOps(NumpyOps):
    """Matrix products by PyTorch, which are faster than those of the BLIS that spaCy brings."""

    def gemm(
        self, x: Any, y: Any, out: Any = None, trans1: bool = False, trans2: bool = False
    ) -> Any:
        left, right = torch.from_numpy(x.T if trans1 else x), torch.from_numpy(y.T if trans2 else y)
        return torch.mm(left, right, out=None if out is None else torch.from_numpy(out)).numpy()


class _WindowLayer:
    """A layer of spaCy's MaxoutWindowEncoder: x + norm(maxout(x beside its neighbours))."""

    def __init__(self, maxout: Model[Any, Any], norm: Model[Any, Any]) -> None:
        weights, bias = (torch.tensor(maxout.get_param(name)) for name in "Wb")
        self._gain, self._shift = (torch.tensor(norm.get_param(name)) for name in "Gb")
        width, self._pieces, _ = weights.shape
        by_piece = weights.transpose(0, 1).reshape(self._pieces * width, 1, -1, width)
        self._kernel, self._bias = by_piece.permute(0, 3, 1, 2), bias.T.flatten()
        self.reach = by_piece.shape[2] // 2

    def __call__(self, rows: Tensor) -> Tensor:
        """The shape is (tokens, width), before and after."""
        image = rows[None, None].permute(0, 3, 1, 2)  # channels last, so that nothing is copied
        pieces = torch.conv2d(image, self._kernel, self._bias, padding=(0, self.reach))[0, :, 0].T
        best = pieces.unflatten(1, (self._pieces, -1)).amax(1)
        normed = functional.layer_norm(best, best.shape[1:], self._gain, self._shift, _NORM_EPSILON)
        return normed.add_(rows)


class KeyPipeline:
    """Takes over a loaded pipeline: its tok2vec, tagger and parser."""

    def __init__(self, pipeline: Language) -> None:
        components: list[Any] = [component for _, component in pipeline.pipeline]
        ops = _TorchOps()
        for component in components:
            for layer in component.model.walk():
                layer.ops = ops
        tok2vec, self._tagger, self._parser = components
        self._vocab, self._embed = pipeline.vocab, tok2vec.model.get_ref("embed")
        encoder = tok2vec.model.get_ref("encode")
        weighted = [layer for layer in encoder.walk(order="dfs_pre") if layer.param_names]
        self._layers = list(map(_WindowLayer, weighted[::2], weighted[1::2]))
        self._gap = sum(layer.reach for layer in self._layers)

    def _embedded(self, sentences: Sequence[list[str]]) -> tuple[Tensor, dict[str, int]]:
        """A table with a row of zeros and then one for each distinct key, and the keys' rows."""
        distinct = list(dict.fromkeys(chain.from_iterable(sentences)))
        (vectors,) = self._embed.predict([Doc(self._vocab, words=distinct)])
        table = functional.pad(torch.from_numpy(vectors), (0, 0, 1, 0))
        return table, {key: at for at, key in enumerate(distinct, 1)}

    def _encoded_docs(
        self, sentences: Sequence[list[str]], table: Tensor, place: dict[str, int]
    ) -> list[Doc]:
        """Docs with their tensors. Sentences lie end to end, too far apart to see each other."""
        places, starts = [0] * self._gap, []
        for keys in sentences:
            starts.append(len(places))
            places += [place[key] for key in keys] + [0] * self._gap
        places += [0] * (-len(places) % _ROW_MULTIPLE)
        rows = table.index_select(0, torch.from_numpy(np.array(places)))
        for layer in self._layers:
            rows = layer(rows)
        docs, encoded = [Doc(self._vocab, words=keys) for keys in sentences], rows.numpy()
        for doc, start in zip(docs, starts, strict=True):
            doc.tensor = encoded[start : start + len(doc)]
        return docs

    def _finished_states(self, docs: list[Doc]) -> Any:
        if len(docs) < _FEWEST_IN_STEP:
            return self._parser.predict(docs)
        # This is how spaCy moves when it trains. Its loop for prediction retakes the GIL so often
        # that it takes three times as long.
        scorer = self._parser.model.predict(docs)
        states = self._parser.moves.init_batch(docs)
        unfinished = [state for state in states if not state.is_final()]
        while unfinished:
            unfinished = self._parser.transition_states(unfinished, scorer.predict(unfinished))
        scorer.clear_memory()
        return states

    def __call__(self, sentences: Sequence[list[str]]) -> Iterator[tuple[int, Doc]]:
        """For each list of keys, shortest first: its index, and its tagged and parsed Doc."""
        if not sentences:
            return
        table, place = self._embedded(sentences)
        by_length = sorted(range(len(sentences)), key=lambda at: len(sentences[at]))
        for batch in minibatch(by_length, _BATCH_SENTENCES):
            docs = self._encoded_docs([sentences[at] for at in batch], table, place)
            self._tagger.set_annotations(docs, self._tagger.predict(docs))
            self._parser.set_annotations(docs, self._finished_states(docs))
            yield from zip(batch, docs, strict=True)
