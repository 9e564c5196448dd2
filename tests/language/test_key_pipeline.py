import gc
import random

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc

from qnlp_core.assets import PARSERS, examples
from qnlp_core.language.key_pipeline import KeyPipeline
from qnlp_core.language.rules import read_rules
from qnlp_core.language.tokens import Tokeniser


@pytest.fixture(scope="module")
def sentences():
    """Runs of real keys, from one word to ten times the usual length."""
    tokenise, rng = Tokeniser(read_rules()), random.Random(0)
    keys = [token.key for text in examples().values() for token in tokenise(text)] * 10
    lengths = [1, 2, 300, *(rng.randint(3, 40) for _ in range(40))]
    return [keys[(start := rng.randrange(len(keys) - n)) : start + n] for n in lengths]


@pytest.mark.parametrize("folder", sorted(PARSERS.iterdir()), ids=lambda folder: folder.name)
def test_it_parses_as_spacy_does_in_a_batch_and_alone(folder, sentences):
    plain, ours = spacy.load(folder), KeyPipeline(spacy.load(folder))
    expected = list(plain.pipe(Doc(plain.vocab, words=keys) for keys in sentences))
    alone = [doc for keys in sentences for _, doc in ours([keys])]
    together = [doc for _, doc in sorted(ours(sentences))]
    for docs in (together, alone):
        for doc, theirs in zip(docs, expected, strict=True):
            np.testing.assert_allclose(doc.tensor, theirs.tensor, atol=1e-4)
            assert [(t.tag_, t.head.i, t.dep_) for t in doc] == [
                (t.tag_, t.head.i, t.dep_) for t in theirs
            ]


def test_a_large_batch_keeps_its_order(lens, sentences):
    texts = [" ".join(keys) for keys in sentences[3:]]
    alone = [lens.predict(text)["p_positive"][0] for text in texts]
    assert lens.predict(texts * 8)["p_positive"].tolist() == pytest.approx(alone * 8)


@pytest.mark.parametrize("on", [True, False])
def test_predicting_leaves_the_garbage_collector_as_it_was(lens, on):
    (gc.enable if on else gc.disable)()
    try:
        lens.predict(["Sales fell."])
        assert gc.isenabled() is on
    finally:
        gc.enable()
