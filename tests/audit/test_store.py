"""A record outlives its model's folder, its release and its version of spaCy."""

import json
import shutil

import pytest

import qnlp_core
from qnlp_core.assets import BUNDLES
from qnlp_core.audit.store import find_bundle, keep_if_possible
from qnlp_core.errors import BundleError
from qnlp_core.models import bundle as bundles
from qnlp_core.models.bundle import open_bundle, writing_bundle
from tests.samples import EXAMPLE, ROOT

OLD = ROOT / "tests/fixtures/bundle-1"
DEFAULT_OF_0_1_0 = "4f9d6d440dd83942df0c62bed0cfeb0bb2bdb166dca0c81f50170e8a56c8bc53"


def test_printing_a_record_keeps_its_model_under_each_of_its_names(qnlp, verify, tmp_path):
    records = ""
    for name in ("first", "second"):
        bundle = open_bundle(shutil.copytree(OLD, tmp_path / name))
        bundle.write_card(bundle.card.model_copy(update={"name": name}))
        report = tmp_path / f"{name}.html"
        done = qnlp("explain", EXAMPLE, "--json", "--model", bundle.folder, "--report", report)
        records += done.stdout
        shutil.rmtree(bundle.folder)
    assert verify(records).stdout == "Verified: 2 record(s) match.\n"
    assert qnlp("verify", report).stdout == "Verified: 1 record(s) match.\n"
    renamed = verify(records.replace('"second"', '"approved"'))
    assert (renamed.returncode, "is called first or second" in renamed.stdout) == (0, True)


@pytest.mark.parametrize("name", ["weights.safetensors", "bundle.json", "parser"])
def test_a_damaged_kept_copy_is_repaired(home, name):
    bundle = open_bundle(OLD)
    keep_if_possible(bundle)
    damaged = home / "bundles" / bundle.manifest.sha256 / name
    shutil.rmtree(damaged) if damaged.is_dir() else damaged.write_text("{")
    keep_if_possible(bundle)
    found = find_bundle(bundle.manifest.sha256)
    assert found.self_contained and found.folder == damaged.parent.resolve()


def test_a_missing_model_is_traced_to_its_release(monkeypatch, tmp_path):
    monkeypatch.setattr(bundles, "BUNDLES", tmp_path)
    with pytest.raises(BundleError, match=r"the model default of QNLP Lens 0\.1\.0"):
        find_bundle(DEFAULT_OF_0_1_0)


def test_a_shipped_model_shares_its_parser_until_it_is_exported(qnlp, tmp_path, monkeypatch):
    shipped = open_bundle("paper-mean")
    assert not (BUNDLES / "paper-mean" / "parser").exists()
    done = qnlp("export-model", "paper-mean", "--output", tmp_path / "copy")
    assert done.stdout.strip() == shipped.manifest.sha256
    (tmp_path / "parsers").mkdir()
    monkeypatch.setattr(bundles, "PARSERS", tmp_path / "parsers")
    open_bundle(tmp_path / "copy").check()
    with pytest.raises(BundleError, match=r"parser/.* is missing"):
        open_bundle("paper-mean").check()


def test_an_export_replaces_nothing_but_a_bundle(qnlp, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert "not a bundle" in qnlp("export-model", "paper-mean", "--output", tmp_path).stderr
    done = qnlp("export-model", "kernel-en", "--output", tmp_path / "m", "--parser", "open")
    assert (done.returncode, "no parser to replace" in done.stderr) == (2, True)


def changed_parser(folder, name, old, new):
    source = open_bundle(OLD)
    with writing_bundle(folder, "chunks", source.manifest.classes, source.card) as draft:
        shutil.copytree(OLD, draft, dirs_exist_ok=True)
        path = draft / "parser" / name
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))
    return open_bundle(folder)


@pytest.mark.filterwarnings("ignore")
def test_a_parser_saved_by_another_spacy_still_reads_alike(tmp_path):
    other = changed_parser(tmp_path / "m", "meta.json", ">=3.8.21,<3.9.0", ">=3.2.0,<3.3.0")
    ours, theirs = (qnlp_core.load(folder).read(EXAMPLE) for folder in (OLD, other.folder))
    assert ours.sentence == theirs.sentence


def test_a_parser_that_no_longer_loads_is_stood_in_for_or_replaced(qnlp, verify, tmp_path):
    stranded = changed_parser(tmp_path / "m", "config.cfg", "Tagger.v2", "Tagger.retired")
    assert "export-model" in qnlp("explain", EXAMPLE, "--model", stranded.folder).stderr
    record = json.loads(qnlp_core.load(OLD).explain("Sales rose.").to_json())
    record["model"]["sha256"] = stranded.manifest.sha256
    assert verify(record, "--model", stranded.folder).returncode == 0
    qnlp("export-model", stranded.folder, "--parser", "open", "--output", tmp_path / "new")
    assert qnlp_core.load(tmp_path / "new").explain("Sales rose.").label == record["label"]
