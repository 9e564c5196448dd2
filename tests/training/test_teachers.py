"""The kinds of teaching, with teachers small enough to make here."""

import gzip
import re

import tokenizers
import transformers

from qnlp_core.files.splits import text_hash
from qnlp_core.language.parser import Parser
from qnlp_core.progress import quiet
from qnlp_core.training.parser import head_agreement, train_parser
from qnlp_core.training.recipe import Recipe
from qnlp_core.training.setup import prepare
from qnlp_core.training.writer import Writer
from tests.samples import TEXTS, made_up, write_csv

RECIPE = """
name = "pupil"
schedule = {{ epochs = 2 }}
counterfactuals = [{{ sentences = 100 }}]
data = [{{ file = "d.csv", variations = 50, written = 500 }}]

[teacher]
encoder = "{folder}"
embedder = "{folder}"
writer = "{writer}"
stages = [{{ files = {{ "d.csv" = 1 }}, epochs = 25, learning_rate = 0.01 }}]
"""


def tiny_encoder(folder):
    transformers.set_seed(0)
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "rose", "fell", "sales"]
    transformers.BertTokenizer(vocab={word: at for at, word in enumerate(words)}).save_pretrained(
        folder
    )
    sizes = {
        "hidden_size": 16,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "intermediate_size": 16,
    }
    transformers.BertModel(
        transformers.BertConfig(vocab_size=len(words), initializer_range=0.3, **sizes)
    ).save_pretrained(folder)
    return folder.as_posix()


def tiny_writer(folder):
    transformers.set_seed(0)
    words = ["end", "?", ":", "positive", "negative", "neutral", "Sales", "rose", "fell", "again"]
    core = tokenizers.Tokenizer(
        tokenizers.models.WordLevel({w: at for at, w in enumerate(words)}, "?")
    )
    core.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    transformers.PreTrainedTokenizerFast(tokenizer_object=core, eos_token="end").save_pretrained(
        folder
    )
    sizes = {"n_embd": 128, "n_layer": 1, "n_head": 2, "n_positions": 128}
    config = transformers.GPT2Config(
        vocab_size=len(words), initializer_range=0.1, eos_token_id=0, **sizes
    )
    transformers.GPT2LMHeadModel(config).save_pretrained(folder)
    return folder.as_posix()


def test_a_writer_writes_whole_texts_of_the_class_that_is_asked_for(tmp_path):
    texts, labels = ["Sales rose", "Sales fell again"] * 1500, ["positive", "negative"] * 1500
    writer = Writer(tiny_writer(tmp_path), texts, labels, "cpu", lambda done, steps: None)
    for text, label in zip(texts[:2], labels[:2], strict=True):
        assert writer.write(label, 50, seed=0).count(text) >= 45


def test_a_recipe_with_a_teacher_trains_and_is_set_beside_its_baselines(qnlp, tmp_path):
    rows = [
        (f"Sales {verb} on day {day}", label, ("test", "dev", "train", "train", "train")[day % 5])
        for day in range(100)
        for verb, label in (("rose", "positive"), ("fell", "negative"))
    ]
    rows += [(text, label, "train") for text, label in made_up(60) if label == "neutral"]
    rows.append(("...", "neutral", "test"))  # which no model can read, and none is scored on
    write_csv(tmp_path / "d.csv", rows, ("text", "label", "split"))
    (tmp_path / "r.toml").write_text(
        RECIPE.format(folder=tiny_encoder(tmp_path / "tiny"), writer=tiny_writer(tmp_path / "gpt"))
    )
    work = "--work", tmp_path / "work"
    assert (
        "Fine-tuning"
        in qnlp("train", tmp_path / "r.toml", "--output", tmp_path / "m", *work).stderr
    )
    done = qnlp("reproduce", "baselines", "--model", tmp_path / "m", "--data", tmp_path, *work)
    scores = dict(re.findall(r"(?m)^\| (.+) \| (\d\.\d+) ", done.stdout))
    assert "Fine-tuning" not in done.stderr
    assert len(scores) == 6
    assert scores["fine-tuned tiny (the teacher)"] == "1.000"
    assert [score for name, score in scores.items() if name.startswith("always")] == ["0.333"]


def stage(file):
    return {"files": {file: 1}, "epochs": 40, "learning_rate": 0.01}


def targets_by_text(folder, sources):
    """The class that each training row is trained towards, under a teacher of the first file."""
    tiny = tiny_encoder(folder / "tiny")
    teacher = {"encoder": tiny, "embedder": tiny, "stages": [stage(sources[0]["file"])]}
    recipe = Recipe(name="pupil", data=sources, teacher=teacher)
    setup = prepare(recipe, folder, folder / "work", "cpu", quiet)
    wanted = [setup.data.classes[at] for at in setup.examples.targets.argmax(1)]
    return dict(zip((s.text for s in setup.examples.sentences), wanted, strict=True))


def news(subject, up, down):
    pairs = ("rose", up), ("fell", down)
    return [(f"{subject} {verb} on day {n}", label) for n in range(40) for verb, label in pairs]


def test_a_specialist_reads_its_own_file_and_no_other(tmp_path):
    sales, costs = news("Sales", "positive", "negative"), news("Costs", "negative", "positive")
    write_csv(tmp_path / "sales.csv", sales)
    write_csv(tmp_path / "costs.csv", costs)
    sources = [{"file": file, "teacher_share": 1} for file in ("sales.csv", "costs.csv")]
    truth = dict(sales + costs).items()
    assert not targets_by_text(tmp_path, sources).items() <= truth
    sources[1]["specialist"] = stage("costs.csv")
    assert targets_by_text(tmp_path, sources).items() <= truth


def test_later_labels_train_the_circuits_and_leave_the_teacher_as_it_was(tmp_path):
    first, later = news("Sales", "positive", "negative"), news("Costs", "negative", "positive")
    lines = "\n".join(text for text, _ in first + later)
    (tmp_path / "prose.txt.gz").write_bytes(gzip.compress(lines.encode()))
    for name, rows in ("first.csv", first), ("later.csv", later):
        write_csv(tmp_path / name, [(text_hash(t), label) for t, label in rows], ("hash", "label"))
    write_csv(tmp_path / "dev.csv", [("Up", "positive", "dev")], ("text", "label", "split"))
    source = {"file": "prose.txt.gz", "labels": "first.csv", "teacher_share": 0.2}
    assert targets_by_text(tmp_path, [source, {"file": "dev.csv"}]) != dict(first + later)
    teachers = set(tmp_path.glob("work/teacher-*"))
    source["later_labels"] = "later.csv"
    assert targets_by_text(tmp_path, [source, {"file": "dev.csv"}]) == dict(first + later)
    assert set(tmp_path.glob("work/teacher-*")) == teachers


def test_a_parser_learns_from_anothers_parses(lens, tmp_path):
    tokens = [lens.model.reader.tokenise(text) for text in TEXTS]
    parsed, agreement = list(zip(tokens, lens.model.reader.parse(TEXTS, tokens), strict=True)), []
    train_parser(
        parsed, tmp_path, 12, lambda _: agreement.append(head_agreement(Parser(tmp_path), parsed))
    )
    assert agreement[-1] > agreement[0] + 0.2
