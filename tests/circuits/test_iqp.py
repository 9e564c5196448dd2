import pytest
from hypothesis import given, settings
from lambeq import RemoveCupsRewriter

from benchmarks.lambeq_circuits import lambeq_circuit
from qnlp_core.language.diagram import diagram
from tests.samples import sentences
from tests.with_lambeq.oracle import lambeq_bloch


@settings(max_examples=15)
@given(sentences)
def test_bloch_vectors_equal_lambeqs_own(lenses, text):
    reading = lenses["paper-transformer"].read(text)
    for chunk, bloch in zip(reading.sentence.chunks, reading.bloch, strict=True):
        expected = lambeq_bloch(chunk, reading.model.ansatz.word_parameters(chunk))
        assert bloch == pytest.approx(expected, abs=1e-6)


@settings(max_examples=15)
@given(sentences)
def test_our_cup_removal_needs_no_more_qubits_than_lambeqs(lenses, text):
    reading = lenses["paper-mean"].read(text)
    for chunk, ours in zip(reading.sentence.chunks, reading.subject.circuits, strict=True):
        theirs = lambeq_circuit(chunk, RemoveCupsRewriter()(diagram(chunk)))
        prepared = sum(len(box.cod) for box in theirs.boxes if type(box).__name__ == "Ket")
        assert ours.shape.qubits <= prepared


def test_an_unseen_word_gets_the_same_angles_every_time_and_is_shown(lenses):
    first, second = (lenses["paper-mean"].explain("Walruses yodelled loudly") for _ in range(2))
    assert first == second
    assert "walruses" in first.unknown_words
