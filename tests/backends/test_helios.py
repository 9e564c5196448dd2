import json

import numpy as np
import pytest
import qir_qis

from qnlp_core.backends.helios import helios_readouts
from tests.backends.nexus_mock import QirProgram, on_selene
from tests.samples import EXAMPLE


def test_helios_compiles_the_export_and_selene_gives_the_exact_vectors(qnlp, lens, tmp_path):
    done = qnlp("circuits", EXAMPLE, "--device", "Helios-1", "--shots", 50, "--output", tmp_path)
    index = json.loads((tmp_path / "index.json").read_text())
    bitcode = qir_qis.qir_ll_to_bc((tmp_path / "program-1.ll").read_text())
    qir_qis.validate_qir(bitcode)
    assert qir_qis.qir_to_qis(bitcode)
    assert index["hqc"] == pytest.approx(5 + 50 * QirProgram(bitcode).weight / 5000, abs=0.01)
    assert f"Total on Helios-1: {index['hqc']} HQC" in done.stderr

    # The emulator's export reuses qubits, so that it can be simulated.
    qnlp("circuits", EXAMPLE, "--device", "Helios-1E", "--output", tmp_path)
    (program,) = json.loads((tmp_path / "index.json").read_text())["programs"]
    bitcode = qir_qis.qir_ll_to_bc((tmp_path / "program-1.ll").read_text())
    shots = [dict(shot) for shot in on_selene(bitcode, program["qubits"], 4000)]
    found = np.full_like(exact := lens.read(EXAMPLE).bloch, np.nan)
    for each in program["registers"]:
        ones = np.mean([shot[each["register"]] for shot in shots])
        found[each["chunk"], "xyz".index(each["basis"])] = 1 - 2 * ones
    assert found == pytest.approx(exact, abs=4 / 4000**0.5)


def test_a_format_that_helios_cannot_take_is_refused(qnlp):
    done = qnlp("circuits", "Sales fell.", "--device", "Helios-1", "--format", "qasm")
    assert (done.returncode, done.stdout) == (2, "")
    assert "Choose from: qir" in done.stderr


def test_registers_are_read_lowest_bit_first_and_an_unfinished_shot_is_left_out():
    shots = [
        [("USER:INT:c0001", 1), ("USER:INT:c0000", 0b110), ("METRICS:INT:c0000", 7)],
        [("USER:INT:c0000", 1)],
    ]
    assert helios_readouts(shots, [3, 1]).tolist() == [[0, 1, 1, 1]]
    assert helios_readouts([], [3, 1]).shape == (0, 4)
