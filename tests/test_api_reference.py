"""docs/api.md shows the real signatures, and the public calls document their parameters."""

import inspect
import re

import qnlp_core
from qnlp_core.lens import Lens
from scripts.make_api_reference import PAGE, members, parameters, reference

FUNCTIONS = {
    name: thing
    for name, thing in vars(qnlp_core).items()
    if name[0] != "_" and inspect.isfunction(thing)
}
CALLS = {f"qnlp_core.{name}": thing for name, thing in FUNCTIONS.items()} | {
    f"Lens.{name}": thing for name, thing in members(Lens).items() if inspect.isfunction(thing)
}


def test_the_reference_is_current_and_has_every_public_call():
    page = PAGE.read_text("utf-8")
    assert page == reference(), "Run: python scripts/make_api_reference.py"
    assert [name for name in CALLS if f"# `{name}(" not in page] == []


def test_every_public_call_documents_its_parameters_and_no_others():
    def documented(call):
        arguments = (inspect.getdoc(call) or "").partition("Args:\n")[2].partition("\n\n")[0]
        return re.findall(r"(?m)^    \**(\w+): ", arguments)

    assert {name: documented(call) for name, call in CALLS.items()} == {
        name: [parameter.name for parameter in parameters(call)] for name, call in CALLS.items()
    }


def test_a_reading_keeps_the_names_of_the_first_manual(lens):
    reading = lens.read("Sales fell.")
    assert reading.shares is reading.chunk_attributions
    assert len(reading.subject.circuits) == len(reading.bloch) == len(reading.sentence.chunks)
