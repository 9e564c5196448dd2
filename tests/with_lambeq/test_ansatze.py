import json
import subprocess
import sys

import lambeq
import pytest
from lambeq.backend import quantum
from lambeq.backend.grammar import Ty

import qnlp_core
from qnlp_core.assets import PARSERS
from qnlp_core.errors import OptionError
from qnlp_core.language.reader import Reader
from qnlp_core.language.rules import read_rules
from qnlp_core.models.diagram_ansatz import LambeqAnsatz
from qnlp_core.training.architecture import lambeq_settings
from tests.oracles import tket_bloch
from tests.samples import EXAMPLE, TEXTS, write_csv
from tests.with_lambeq.oracle import lambeq_bloch


def qubits(n=1, s=1, p=1):
    return {Ty("n"): n, Ty("s"): s, Ty("p"): p}


class Ladder(lambeq.CircuitAnsatz):
    """A user's own ansatz, with every kind of gate that can be stored."""

    def params_shape(self, n_qubits):
        return (self.n_layers, n_qubits)

    def circuit(self, n_qubits, params):
        circuit, last = quantum.Id(n_qubits), n_qubits - 1
        for angles in params:
            for at, angle in enumerate(angles):
                circuit = circuit.Ry(angle, at).Rx(0.1, at)
            circuit = circuit.CRy(-2 * angles[0], last, 0).CY(0, last).S(0).T(last).H(0).X(last)
            circuit = circuit >> quantum.SWAP @ quantum.Id(last - 1)
            circuit = circuit >> quantum.S.dagger() @ quantum.Id(last)
            circuit = circuit.Y(0).Z(1).CRz(angles[1], 0, 1)
        return circuit


class Toffoli(Ladder):
    def circuit(self, n_qubits, params):
        plain = super().circuit(n_qubits, params)
        return plain >> quantum.CCX if n_qubits == 3 else plain


@pytest.fixture(scope="module")
def chunks():
    """One chunk of each length and type."""
    read = Reader(read_rules(), PARSERS / "open", 4).read_all([EXAMPLE, *TEXTS[:30]])
    return list({(len(c.words), c.type[0]): c for s in read for c in s.chunks}.values())


@pytest.mark.parametrize(
    "theirs",
    [
        lambeq.IQPAnsatz(qubits(n=2), 1),
        lambeq.Sim14Ansatz(qubits(), 2),
        lambeq.Sim15Ansatz(qubits(s=2), 1),
        lambeq.StronglyEntanglingAnsatz(qubits(), 2),
        lambeq.Sim4Ansatz(qubits(p=2), 1, n_single_qubit_params=2),
        lambeq.Sim9Ansatz(qubits(), 1, n_ancillas=1),
        Ladder(qubits(), 1),
    ],
    ids=lambda ansatz: type(ansatz).__name__,
)
def test_our_simulator_and_our_circuits_give_lambeqs_result(theirs, chunks):
    stored = json.loads(json.dumps(lambeq_settings(theirs, {})["sizes"]))
    ours = LambeqAnsatz(["unused"], **stored).double().requires_grad_(False)
    for chunk, bloch, kept in zip(chunks, *ours(ours.encode(chunks)), strict=True):
        expected = lambeq_bloch(chunk, ours.word_parameters(chunk), theirs)
        assert bloch.numpy() == pytest.approx(expected, abs=1e-9)
        if (circuit := ours.circuit(chunk)).shape.qubits <= 9:
            found, share = tket_bloch(circuit)
            assert [*found, share] == pytest.approx([*expected, kept.item()])


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    nouns = "Sales Profits Shares Orders Margins Earnings Revenues Exports".split()
    verbs = {"rose": "positive", "grew": "positive", "fell": "negative", "dropped": "negative"}
    rows = [(f"{noun} {verb}.", label) for noun in nouns for verb, label in verbs.items()]
    return write_csv(tmp_path_factory.mktemp("data") / "news.csv", rows)


def test_a_users_own_ansatz_trains_and_opens_without_its_code_or_lambeq(labelled, tmp_path):
    ansatz = Ladder({Ty("n"): 1, Ty("s"): 1}, 2)
    lens = qnlp_core.train(labelled, tmp_path / "m", ansatz=ansatz, schedule={"min_steps": 60})
    assert list(lens.predict(["Sales rose.", "Sales fell."])["predicted"]) == [
        "positive",
        "negative",
    ]
    script = "import sys; sys.modules['lambeq'] = None; from qnlp_core.cli import main; main()"
    options = ["--model", tmp_path / "m", "--backend", "H2-1LE", "--shots", "400", "--json"]
    command = [sys.executable, "-c", script, "explain", "Sales rose.", *options]
    record = json.loads(subprocess.run(command, capture_output=True, cwd=tmp_path).stdout)
    exact = lens.explain("Sales rose.").chunks[0]
    assert record["chunks"][0]["bloch"] == pytest.approx(exact.bloch, abs=0.2 / exact.kept**0.5)


def test_a_recipe_names_an_ansatz_with_its_layers_and_qubits(qnlp, labelled, tmp_path):
    (recipe := tmp_path / "sim.toml").write_text(
        'name = "sim"\nansatz = "Sim15Ansatz"\nsizes = {layers = 3, s = 2}\n'
        f'schedule = {{epochs = 1}}\ndata = [{{file = "{labelled.as_posix()}"}}]\n'
    )
    assert qnlp("train", recipe, "--output", tmp_path / "m").returncode == 0
    lens = qnlp_core.load(tmp_path / "m")
    (circuit,) = lens.read("Sales rose").subject.circuits
    assert sum(gate.name == "CX" for gate in circuit.shape.gates) == 3 * 2 * 3
    record = lens.explain(EXAMPLE)
    total = record.score.baseline + sum(word.attribution for word in record.words)
    assert total == pytest.approx(record.score.value)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ansatz": "Sim99Ansatz"}, "Sim14Ansatz"),
        ({"ansatz": "SpiderAnsatz"}, "no ansatz"),
        ({"ansatz": "pathlib:Path"}, "not a lambeq CircuitAnsatz"),
        ({"ansatz": "IQPAnsatz", "sizes": {"depth": 2}}, "n, s, p, layers"),
        ({"ansatz": "IQPAnsatz", "sizes": {"n": 3}, "max_words": 5}, "at most 3"),
        ({"ansatz": "IQPAnsatz", "sizes": {"n": 13}}, "more than 12 qubits"),
        ({"ansatz": "tree", "sizes": {"layers": 2}}, "no size layers"),
        ({"ansatz": Toffoli}, "CCX"),
        ({"ansatz": Ladder(qubits(), 1, discard=True, n_ancillas=1)}, "Discard"),
    ],
)
def test_what_cannot_be_run_is_refused_by_name(labelled, tmp_path, options, message):
    with pytest.raises(OptionError, match=message):
        qnlp_core.train(labelled, tmp_path / "m", **options)
