"""What pyproject.toml promises is what the code and the shipped parsers need."""

import ast
import json
import sys
import tomllib
from importlib.metadata import packages_distributions

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from qnlp_core.assets import PARSERS
from tests.samples import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
REQUIRED = [Requirement(line) for line in PROJECT["dependencies"]]
# These come with the PECOS extra of pytket-quantinuum, or with whatever shows a notebook.
INDIRECT = {"pecos", "pytket_pecos", "IPython"}


def imported_libraries():
    for path in [*ROOT.glob("qnlp_core/**/*.py"), *ROOT.glob("dashboard/**/*.py")]:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def test_every_library_that_is_imported_is_declared():
    extras = PROJECT["optional-dependencies"]
    optional = [line for name in extras.keys() - {"dev", "bench"} for line in extras[name]]
    declared = {canonicalize_name(r.name) for r in [*REQUIRED, *map(Requirement, optional)]}
    providers = packages_distributions()
    libraries = set(imported_libraries()) - sys.stdlib_module_names - INDIRECT
    assert [
        name
        for name in sorted(libraries)
        if not name.startswith("qnlp_")
        and declared.isdisjoint(map(canonicalize_name, providers.get(name, [])))
    ] == []


def test_the_oldest_spacy_that_is_allowed_suits_every_shipped_parser():
    (spacy,) = (requirement for requirement in REQUIRED if requirement.name == "spacy")
    (oldest,) = (clause.version for clause in spacy.specifier if clause.operator == ">=")
    needs = [json.loads(meta.read_bytes())["spacy_version"] for meta in PARSERS.glob("*/meta.json")]
    assert needs and all(oldest in SpecifierSet(need) for need in needs)


def test_pecos_is_asked_for_only_where_it_has_a_wheel():
    (pecos,) = (requirement for requirement in REQUIRED if "pecos" in requirement.extras)
    machines = [("linux", "x86_64"), ("darwin", "arm64"), ("linux", "aarch64")]
    asked = [pecos.marker.evaluate({"sys_platform": s, "platform_machine": m}) for s, m in machines]
    assert asked == [True, True, False]
