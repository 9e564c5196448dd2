import copy
import json
import shutil

import pandas as pd
import pytest

import qnlp_core
from qnlp_core.assets import RECIPES
from qnlp_core.audit.store import released_models
from qnlp_core.errors import BundleError, ModelWarning
from qnlp_core.language.rules import read_rules
from qnlp_core.language.tokens import Tokeniser
from qnlp_core.models.bundle import open_bundle, shipped, writing_bundle
from qnlp_core.training.grammar import grammar_text
from qnlp_core.training.recipe import Recipe, read_recipe
from tests.samples import ROOT


@pytest.mark.parametrize("name", ["open", "research"])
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
        "Il margine operativo è sceso al 4% nel 2022.",
        "O lucro caiu 30% no ano, para 2 milhões de euros.",
        "Omzet is met 12 procent gestegen in Q2.",
        "Toyota 営業利益 30% 減少",
    ],
)
def test_what_the_model_cannot_know_is_flagged(lens, text):
    assert "another language" in lens.predict([text])["review_reason"][0]


def test_a_neutral_verdict_is_flagged_for_an_unknown_word_but_not_for_a_name(lens):
    found = lens.predict(
        [
            f"The annual meeting of the board was held at the {word} office."
            for word in ("glorpish", "Glorpish")
        ]
    )
    assert list(found["predicted"]) == ["neutral", "neutral"]
    assert list(found["needs_review"]) == [True, False]


def test_the_kinds_of_text_that_auditors_meet(lens):
    cases = pd.read_csv(ROOT / "tests/cases/verdicts.csv")
    found = lens.predict(cases["text"])
    must_flag = cases["label"] == "flagged"
    right = (found["predicted"] == cases["label"]).where(~must_flag, found["needs_review"])
    assert right.mean() >= 0.92
    assert (right | found["needs_review"]).mean() >= 0.95


@pytest.mark.parametrize(
    "frame",
    [
        "{winner} won the tender from {loser}.",
        "{loser} lost market share to {winner}.",
        "{winner} outperformed {loser} last year.",
        "{loser} was ordered to pay {winner} damages.",
        "{loser} fell 4% while {winner} gained 3%.",
    ],
)
def test_the_verdict_depends_on_whom_it_is_asked_about(lens, frame):
    text = frame.format(winner="Nokia", loser="Ericsson")
    found = lens.predict([text, text], about=["Nokia", "Ericsson"])
    assert list(found["predicted"]) == ["positive", "negative"]


def test_no_name_and_the_name_default_give_the_model_that_a_bank_may_use():
    assert qnlp_core.load().name == open_bundle("default").card.name == "open"


def test_a_bundle_with_the_pairs_head_says_that_it_should_be_retrained():
    with pytest.warns(ModelWarning, match="Retrain"):
        qnlp_core.load(ROOT / "tests/fixtures/bundle-1")


@pytest.mark.parametrize("page", ["README.md", "docs/models.md"])
def test_the_published_scores_are_those_of_the_cards(page):
    rows = [row for row in (ROOT / page).read_text("utf-8").splitlines() if row.startswith("|")]
    header = next(row for row in rows if "filings" in row and "minutes" in row)
    files = [f"{cell.strip()}.csv" for cell in header.split("|")[2:-1]]
    for name in ("open", "research"):
        scores = {s.data: s.macro_f1 for s in open_bundle(name).card.scores if s.split == "test"}
        cells = next(row for row in rows[rows.index(header) :] if row.startswith(f"| `{name}` "))
        shown = [cell.split()[0] for cell in cells.split("|")[2:-1]]
        digits = len(shown[0]) - 2
        assert shown == [f"{scores[file]:.{digits}f}" for file in files]


def test_a_bad_text_stops_nothing(lens):
    found = lens.predict(["Sales fell.", "", None, "x" * 5001, "Sales rose."])
    assert list(found["predicted"]) == ["negative", "", "", "", "positive"]
    assert list(found["error"] != "") == [False, True, True, True, False]


def test_every_bundle_is_small_whole_and_states_its_terms():
    assert set(shipped()) == {
        "open",
        "research",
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


def test_the_open_model_owes_nothing_to_phrasebank_or_the_calls():
    recipe = read_recipe(RECIPES / "open.toml")
    learned_from = [source for source in recipe.data if not source.report_only]
    assert not [s.file for s in learned_from if "phrasebank" in s.file or "calls" in s.file]
    assert [s.only for s in learned_from if s.file == "prose_train.csv"] == [
        {"genre": ["filings", "central_bank"]}
    ]
    assert open_bundle("open").parser.name == "open"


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


@pytest.mark.parametrize("name", ["open", "research"])
def test_news_in_varied_wording(name):
    cases = pd.read_csv(ROOT / "tests/cases/wording.csv")
    right = qnlp_core.load(name).predict(cases["text"])["predicted"] == cases["label"]
    assert right.groupby(cases["label"]).mean().min() >= 0.85


@pytest.mark.parametrize("grammar", sorted(RECIPES.glob("*.grammar")), ids=lambda path: path.name)
def test_no_word_of_a_grammar_would_be_learned_as_a_name(grammar):
    tokens = Tokeniser(read_rules())(grammar_text(grammar))
    assert len(tokens) > 1000 and not [token.unknown for token in tokens if token.unknown]


@pytest.mark.parametrize("name", ["open", "research", "paper-mean", "paper-transformer"])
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


def test_text_of_another_kind_is_flagged_and_plain_financial_text_is_not(lens):
    others = [
        "My kids love this place and we always order the same pizza.",
        "Thanks, I will send you the pictures tonight when I get home.",
        "Put the eggs in a bowl and stir them until they are smooth.",
        "She walked her dog along the beach and then went to bed.",
    ]
    plain = [
        "The notes mature in 2031 and bear interest at a fixed rate.",
        "The Committee decided to maintain the target range for the federal funds rate.",
        "Revenue is recognized when control of the goods transfers to the customer.",
    ]
    assert lens.predict(others)["review_reason"].str.contains("unlike what").all()
    assert not lens.predict(plain)["needs_review"].any()


def test_a_second_opinion_flags_alike_everywhere_and_changes_no_verdict(lens):
    texts = list(pd.read_csv(RECIPES / "written/reports.csv")["text"][:300])
    found = lens.predict(texts)
    doubted = found[found["review_reason"].str.contains("second opinion")]
    assert 0 < len(doubted) < len(found) / 4
    for text, reason in zip(doubted["text"], doubted["review_reason"], strict=True):
        assert " ".join(lens.explain(text).review_reasons) == reason
    alone = copy.deepcopy(lens.model)
    alone.network.second = None
    columns = ["predicted", *(f"p_{name}" for name in lens.classes)]
    assert alone.predict(texts)[columns].equals(found[columns])


def test_every_shipped_model_is_listed_with_its_release():
    hashes = {name: open_bundle(name).manifest.sha256 for name in shipped()}
    assert released_models()[qnlp_core.__version__] == hashes
