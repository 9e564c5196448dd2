import json
import shutil

import pandas as pd
import pytest

import qnlp_core
from qnlp_core.assets import RECIPES
from qnlp_core.errors import BundleError
from qnlp_core.language.rules import read_rules
from qnlp_core.language.tokens import Tokeniser
from qnlp_core.models.bundle import open_bundle, shipped, writing_bundle
from qnlp_core.training.grammar import grammar_text
from qnlp_core.training.recipe import Recipe, read_recipe
from tests.samples import ROOT


@pytest.mark.parametrize("name", ["default", "open"])
def test_the_behaviour_cases(name):
    cases = pd.read_csv(ROOT / "tests/cases/behaviour.csv")
    right = qnlp_core.load(name).predict(cases["text"])["predicted"] == cases["label"]
    assert right.mean() >= 0.92
    assert right.groupby(cases["kind"]).mean().min() >= 0.75


def test_up_is_good_news(lens):
    good, plain, bad = (
        lens.read(text).bloch[0, 2] for text in ("Costs fell", "It makes paper", "Sales fell")
    )
    assert good > 0.3 > abs(plain) and bad < -0.3
    assert (lens.card.axes["z"].low, lens.card.axes["z"].high) == ("bad news", "good news")


@pytest.mark.parametrize(
    "text",
    [
        "Les ventes ont fortement baissé au troisième trimestre.",
        "Liikevaihto kasvoi selvästi viime vuonna.",
        "La empresa aumentó sus beneficios este año.",
        "Выручка компании выросла.",
        "asdf qwer zxcv uiop",
    ],
)
def test_what_the_model_cannot_know_is_flagged(lens, text):
    assert "does not know" in lens.predict([text])["review_reason"][0]


def test_a_bad_text_stops_nothing(lens):
    found = lens.predict(["Sales fell.", "", None, "x" * 5001, "Sales rose."])
    assert list(found["predicted"]) == ["negative", "", "", "", "positive"]
    assert list(found["error"] != "") == [False, True, True, True, False]


def test_every_bundle_is_small_whole_and_states_its_terms():
    assert set(shipped()) == {
        "default",
        "open",
        "paper-mean",
        "paper-transformer",
        "kernel-en",
        "kernel-bn",
    }
    for bundle in map(open_bundle, shipped()):
        bundle.check()
        assert sum(path.stat().st_size for path in bundle.folder.rglob("*")) < 15e6
        non_commercial = any("-NC" in credit.licence for credit in bundle.card.credits)
        assert ("Non-commercial" in bundle.card.terms) == non_commercial


def test_the_open_model_owes_nothing_to_phrasebank():
    ours, other = open_bundle("open"), open_bundle("default")
    assert (
        "phrasebank"
        not in json.dumps([ours.card.recipe["data"], ours.card.recipe["teacher"]]).lower()
    )
    assert ours.manifest.files["parser/parser/model"] != other.manifest.files["parser/parser/model"]


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("weights.safetensors", lambda data: data[:-9], "weights.safetensors does not match"),
        (
            "parser/tagger/model",
            lambda data: data[:-1] + b"!",
            "parser/tagger/model does not match",
        ),
        ("bundle.json", lambda data: data[:40], "damaged"),
        ("bundle.json", lambda data: data.replace(b'"format": 1', b'"format": 2'), "Upgrade"),
        ("bundle.json", lambda data: data.replace(b'"negative"', b'"positive"', 1), "damaged"),
        ("card.json", lambda data: b"[]", "damaged"),
    ],
)
def test_a_damaged_bundle_is_refused_by_name(tmp_path, name, change, message):
    open_bundle("paper-mean").copy_to(folder := tmp_path / "model")
    (folder / name).write_bytes(change((folder / name).read_bytes()))
    with pytest.raises(BundleError, match=message):
        qnlp_core.load(folder)


@pytest.mark.parametrize("name", ["default", "open"])
def test_news_in_varied_wording(name):
    cases = pd.read_csv(ROOT / "tests/cases/wording.csv")
    right = qnlp_core.load(name).predict(cases["text"])["predicted"] == cases["label"]
    assert right.groupby(cases["label"]).mean().min() >= 0.85


@pytest.mark.parametrize("grammar", sorted(RECIPES.glob("*.grammar")), ids=lambda path: path.name)
def test_no_word_of_a_grammar_would_be_learned_as_a_name(grammar):
    tokens = Tokeniser(read_rules())(grammar_text(grammar))
    assert len(tokens) > 1000 and not [token.unknown for token in tokens if token.unknown]


@pytest.mark.parametrize("name", ["default", "open", "paper-mean", "paper-transformer"])
def test_a_shipped_model_was_made_by_the_shipped_recipe(name):
    assert Recipe(**open_bundle(name).card.recipe) == read_recipe(RECIPES / f"{name}.toml")


@pytest.mark.parametrize(
    "change",
    [{"max_words": 0}, {"ansatz": "newer"}, {"vocabulary": []}, {"calibration": {"offsets": [1]}}],
    ids=str,
)
def test_files_that_match_their_checksums_but_make_no_model_are_refused(tmp_path, change):
    source = open_bundle("paper-mean")
    with writing_bundle(tmp_path / "m", "chunks", source.manifest.classes, source.card) as draft:
        shutil.copytree(source.folder, draft, dirs_exist_ok=True)
        shutil.copytree(source.parser, draft / "parser")
        settings = json.loads((draft / "model.json").read_text("utf-8"))
        (draft / "model.json").write_text(json.dumps(settings | change))
    with pytest.raises(BundleError, match="damaged"):
        qnlp_core.load(tmp_path / "m")
