import lambeq
import numpy as np
import pytest
from hypothesis import given, settings
from lambeq import AtomicType

import qnlp_core
from qnlp_core.errors import TextError
from tests.samples import EXAMPLE, sentences

N, S = AtomicType.NOUN, AtomicType.SENTENCE


@pytest.fixture(scope="module")
def parser():
    return qnlp_core.LambeqParser()


def words(diagram):
    return {box.name: box.cod for box in diagram.boxes if type(box).__name__ == "Word"}


def test_a_transitive_sentence_gets_the_textbook_diagram(parser):
    assert isinstance(parser, lambeq.CCGParser)
    found = words(parser.sentence2diagram("The bank raised its forecast."))
    modifier, verb = N @ N.l, N.r @ S @ N.l
    assert found == {"The": modifier, "bank": N, "raised": verb, "its": modifier, "forecast": N}


@settings(max_examples=12)
@given(sentences)
def test_any_text_gives_one_diagram_that_lambeqs_rewriters_take(parser, text):
    diagram = parser.sentence2diagram(text)
    forms = diagram, lambeq.RemoveCupsRewriter()(diagram), lambeq.Rewriter()(diagram).normal_form()
    assert [(len(form.dom), form.cod) for form in forms] == [(0, S)] * 3


def test_a_long_text_is_still_one_diagram(parser):
    assert parser.sentence2diagram(" ".join([EXAMPLE] * 6)).cod == S
    assert parser.sentence2diagram("big " * 149 + "bank").cod == S


def test_given_tokens_are_the_leaves(parser):
    tokens = ["Nokia", "Oyj", "paid", "EUR", "5", "mn", "in", "write-downs", "."]
    assert list(words(parser.sentence2diagram(tokens, tokenised=True))) == tokens[:-1]


def test_a_noun_phrase_may_keep_its_type():
    parser = qnlp_core.LambeqParser(root_cats=["S", "NP"])
    assert [d.cod for d in parser.sentences2diagrams(["the new plant", "Sales fell"])] == [N, S]


def test_a_text_with_no_words_is_refused_or_gives_none(parser):
    found = parser.sentences2diagrams(["...", "Sales fell", "a " * 200], suppress_exceptions=True)
    assert [diagram is None for diagram in found] == [True, False, True]
    with pytest.raises(TextError, match="no words"):
        parser.sentence2diagram("...")


def test_lambeqs_own_trainer_learns_from_our_diagrams(parser, tmp_path):
    pairs = [(noun, verb) for noun in ("Sales", "Profits", "Shares") for verb in ("rose", "fell")]
    diagrams = parser.sentences2diagrams([f"{noun} {verb}." for noun, verb in pairs])
    ansatz = lambeq.IQPAnsatz({N: 1, S: 1}, n_layers=1)
    circuits = [ansatz(lambeq.RemoveCupsRewriter()(diagram)) for diagram in diagrams]
    targets = np.array([[verb == "rose", verb == "fell"] for _, verb in pairs], dtype=float)
    model = lambeq.PytorchQuantumModel.from_diagrams(circuits)
    trainer = lambeq.PytorchTrainer(
        model,
        lambda found, wanted: (found - wanted).square().mean(),
        learning_rate=0.05,
        epochs=25,
        log_dir=tmp_path,
        verbose="suppress",
        seed=0,
    )
    trainer.fit(lambeq.Dataset(circuits, targets))
    assert model(circuits).argmax(1).tolist() == targets.argmax(1).tolist()
