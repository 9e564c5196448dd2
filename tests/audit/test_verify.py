import json
import shutil

import pytest

import qnlp_core
from qnlp_core.audit.records import sealed
from qnlp_core.explain.explainer import build_explanation
from qnlp_core.explain.reading import Reading
from qnlp_core.language.reader import Reader
from tests.samples import EXAMPLE, ROOT

FIXTURES = ROOT / "tests/fixtures"


@pytest.fixture
def verify(qnlp, tmp_path):
    def run(content, *options):
        (tmp_path / "evidence").write_text(
            content if isinstance(content, str) else json.dumps(content, indent=1), "utf-8"
        )
        return qnlp("verify", tmp_path / "evidence", *options)

    return run


@pytest.mark.parametrize(
    ("path", "change", "named"),
    [
        (["label"], lambda _: "neutral", "label"),
        (["probabilities", "neutral"], lambda p: p + 1e-5, "probabilities.neutral"),
        (["chunks", 1, "attribution"], lambda a: -a, "chunks[1].attribution"),
        (["chunks", 0, "bloch", 2], lambda z: z / 2, "chunks[0].bloch[2]"),
        (["axes", "z", "comp"], lambda _: 0.123, "axes.z.comp"),
        (["text"], lambda text: text.replace("rose", "fell"), "stored word 'rose'"),
        (["text"], lambda text: f"{text} Not!", "no chunk covers"),
        (["backend"], lambda _: "H2-1", "backend"),
        (["model", "sha256"], lambda _: "f" * 64, "f" * 64),
    ],
)
def test_a_changed_field_is_named(lens, verify, path, change, named):
    inner = record = json.loads(lens.explain(EXAMPLE).to_json())
    for step in path[:-1]:
        inner = inner[step]
    inner[path[-1]] = change(inner[path[-1]])
    done = verify(record)
    assert (done.returncode, named in done.stdout) == (1, True)


def test_a_figure_forged_throughout_is_found(lens, verify):
    assert (
        "not what the model reads"
        in verify(lens.explain(EXAMPLE).to_json().replace("EUR 13.1", "EUR 03.1")).stdout
    )


def test_a_record_from_shots_is_verified_from_its_counts(lens, verify):
    record = json.loads(lens.explain(EXAMPLE, backend="H2-1-noisy", shots=200).to_json())
    assert verify(record).returncode == 0
    record["measurement"]["counts"][0][2].reverse()
    assert "chunks[0].bloch[2]" in verify(record).stdout


def test_another_cut_fails(lens, verify):
    sentence = Reader(lens.model.reader.rules, lens.model.reader.parse.folder, 3).read(EXAMPLE)
    done = verify(build_explanation(Reading.exact(lens.model, sentence)).to_json())
    assert (done.returncode, "not what the model reads" in done.stdout) == (1, True)


def test_a_report_verifies_until_it_is_edited(qnlp, verify, tmp_path):
    qnlp(
        "explain",
        "Profit <b>rose</b> </script> $5.\r\nCosts fell.\r\nSales rose.",
        "--report",
        tmp_path / "r.html",
    )
    page = (tmp_path / "r.html").read_bytes().decode()
    assert "<b>rose" not in page and "<script src" not in page
    assert "3 record(s) match" in verify(page).stdout
    assert "edited" in verify(page.replace("Baseline, with", "Basis, with")).stdout
    assert (
        "another label"
        in verify(sealed(page.replace('"label">positive', '"label">negative', 1))).stdout
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no record"),
        ('{"format": 1, "te', "not a record"),
        ('{"format": 7}', "newer release"),
        ('{"format": 1}', "not a whole record"),
    ],
)
def test_what_is_no_record_is_bad_input(verify, content, message):
    done = verify(content)
    assert (done.returncode, message in done.stderr) == (2, True)


def test_a_logged_record_outlives_its_model(verify, tmp_path):
    lens = qnlp_core.load(shutil.copytree(FIXTURES / "bundle-1", tmp_path / "mine"))
    record = lens.explain(EXAMPLE)
    shutil.rmtree(tmp_path / "mine")
    assert verify(record.to_json()).returncode == 0


def test_stored_records_and_bundles_of_format_1_still_verify(qnlp):
    assert (
        "2 record(s) match"
        in qnlp("verify", FIXTURES / "records-1.jsonl", "--model", FIXTURES / "bundle-1").stdout
    )
