import numpy as np
import pytest
import torch

import qnlp_core
from qnlp_core.backends.options import Sampling
from qnlp_core.backends.packing import compiled_circuit
from qnlp_core.explain.fused import FusedSentence
from qnlp_core.explain.invariance import no_influence
from qnlp_core.models.fused_head import FusedHead
from tests.oracles import tket_bloch
from tests.samples import EXAMPLE, made_up, write_csv

TEXT = "Sales rose, but costs grew, and profit fell."


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_csv(tmp_path_factory.mktemp("fused") / "news.csv", made_up(120))


@pytest.fixture(scope="module")
def fused(data):
    return qnlp_core.train(data, data.parent / "m", head="fused", schedule={"epochs": 6})


def test_one_circuit_gives_the_models_verdict(fused):
    reading = fused.read(TEXT)
    whole = FusedSentence.of(reading)
    bloch, _ = tket_bloch(*whole.circuits.circuits)
    assert len(reading.bloch) > 1
    assert whole.probabilities(bloch) == pytest.approx(reading.probabilities, abs=1e-9)
    assert no_influence(reading) < 1e-12


def test_post_selected_chunks_can_be_fused_too(lenses):
    torch.manual_seed(0)
    head = FusedHead(["a", "b"]).double().requires_grad_(False)
    head.by_type.normal_()
    whole = FusedSentence(lenses["paper-mean"].read("Sales rose, but costs grew"), head).circuits
    bloch, kept = tket_bloch(*whole.circuits)
    assert [*bloch, kept] == pytest.approx([*whole.bloch[0], *whole.kept])


def test_a_long_sentence_runs_on_a_few_qubits_of_the_emulator(fused):
    whole = FusedSentence.of(fused.read(" ".join([TEXT] * 5)))
    (circuit,) = whole.circuits.circuits
    assert circuit.shape.qubits >= 40 > 5 >= compiled_circuit(circuit).n_qubits
    found = whole.measure(Sampling("H2-1LE", 100))
    assert (np.abs(found.bloch - whole.circuits.bloch) < 4 * found.errors).all()


def test_the_command_needs_a_fused_model(qnlp, fused, data):
    record = fused.explain(EXAMPLE)
    done = qnlp("fuse", EXAMPLE, "--model", data.parent / "m", "--backend", "shots")
    assert done.stdout.startswith(
        f"exact: {record.label}, {record.probabilities[record.label]:.1%}"
    )
    refused = qnlp("fuse", EXAMPLE, "--model", "open")
    assert (refused.returncode, "classically" in refused.stderr) == (2, True)


def test_the_study_has_both_heads_in_each_table(qnlp, data, tmp_path):
    (recipe := tmp_path / "small.toml").write_text(
        f'name = "small"\nschedule = {{epochs = 1}}\ndata = [{{file = "{data.as_posix()}"}}]\n'
    )
    options = "--seeds", 1, "--split", "dev", "--sentences", 3, "--work", tmp_path
    printed = qnlp("reproduce", "fusion", recipe, *options).stdout
    assert [printed.count(f"\n| {head} |") for head in ("additive", "fused")] == [3, 3]
