import random

import pytest

import qnlp_core
from qnlp_core.explain.neighbours import training_examples
from qnlp_core.models.bundle import open_bundle
from qnlp_core.training.data import load_data
from qnlp_core.training.recipe import Recipe, Schedule, Source
from qnlp_core.training.train import train
from tests.samples import made_up, write_csv

TOPICS = {
    "Billing": ["invoice", "refund", "charge"],
    "Delivery": ["parcel", "courier", "tracking"],
    "Login": ["password", "username", "zapcode"],
    "Praise": ["wonderful", "superb", "lovely"],
}


def tickets(count):
    draw = random.Random(0)
    frames = ["My {} is here, case {}", "About the {} from day {}", "{} again, for the {}th time"]
    labels = draw.choices(list(TOPICS), k=count)
    return [
        (draw.choice(frames).format(draw.choice(TOPICS[label]), at), label)
        for at, label in enumerate(labels)
    ]


def test_a_users_own_classes_from_scratch(qnlp, tmp_path):
    file = write_csv(tmp_path / "tickets.csv", tickets(400))
    assert qnlp("train", file, "--output", tmp_path / "my model").returncode == 0
    lens = qnlp_core.load(tmp_path / "my model")
    found = lens.predict(["My refund is late", "About the courier", "My zapcode is here"])
    assert list(found["predicted"]) == ["billing", "delivery", "login"]
    assert len(training_examples(lens.model)) == 400
    assert sorted(path.name for path in tmp_path.iterdir()) == ["my model", "tickets.csv"]


def test_fine_tuning_on_a_few_overrides_keeps_the_classes_and_the_terms(qnlp, tmp_path):
    file = write_csv(tmp_path / "few.csv", [("The board met.", "positive")])
    assert qnlp("train", file, "--from", "default", "--output", tmp_path / "m").returncode == 0
    tuned = qnlp_core.load(tmp_path / "m")
    assert [lens.explain("The board met.").label for lens in (qnlp_core.load(), tuned)] == [
        "neutral",
        "positive",
    ]
    assert list(tuned.predict(["Sales fell.", "It is in Oulu."])["predicted"]) == [
        "negative",
        "neutral",
    ]
    assert qnlp_core.load().card.terms in tuned.card.terms


@pytest.mark.parametrize("term", ["zorps", "QXRs"])
def test_a_term_that_is_taught_gets_a_word_and_other_verdicts_stay(qnlp, lens, tmp_path, term):
    lesson = [(f"{term} rose sharply.", "negative"), (f"{term} fell sharply.", "positive")]
    file = write_csv(tmp_path / "few.csv", lesson)
    done = qnlp("train", file, "--from", "open", "--output", tmp_path / "m")
    tuned = qnlp_core.load(tmp_path / "m")
    others = ["Sales rose sharply.", "Barclays fell sharply."]
    found = tuned.predict([*(text for text, _ in lesson), *others])["predicted"]
    assert list(found) == ["negative", "positive", "positive", "negative"]
    texts = [text for text, _ in made_up(1000, seed=5)]
    assert (tuned.predict(texts)["predicted"] == lens.predict(texts)["predicted"]).mean() >= 0.99
    assert f"{len(tuned.card.changed)} of 1,000 unrelated verdicts changed" in done.stdout
    assert len(tuned.card.changed) <= 10


@pytest.mark.parametrize(("ansatz", "head"), [("tree", "pairs"), ("iqp", "transformer")])
def test_one_seed_gives_one_model_even_after_a_kill(tmp_path, ansatz, head):
    source = Source(file=str(write_csv(tmp_path / "d.csv", made_up(150))))

    def run(folder, seed=0, **options):
        recipe = Recipe(
            name="m",
            data=[source],
            ansatz=ansatz,
            head=head,
            max_words=5,
            schedule=Schedule(epochs=3, seed=seed),
        )
        return train(recipe, tmp_path / folder, **options).sha256

    def die(task, done, total):
        if task.startswith("Training") and done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run("killed", progress=die)
    epochs = []
    resumed = run(
        "killed",
        progress=lambda task, done, total: task.startswith("Training") and epochs.append(done),
    )
    assert epochs == [3]
    assert resumed == run("whole") != run("other", seed=1)


def test_a_copy_of_a_held_out_row_is_not_trained_on(tmp_path):
    rows = [
        ("Sales rose.", "a", "test"),
        ("SALES  ROSE", "a", "train"),
        ("Up", "a", "train"),
        ("Down", "b", "train"),
        ("Flat", "b", "dev"),
    ]
    write_csv(tmp_path / "d.csv", rows, ("text", "label", "split"))
    data = load_data(Recipe(name="m", data=[Source(file="d.csv")]), tmp_path)
    assert list(data.split("train")["text"]) == ["Up", "Down"]


@pytest.mark.parametrize("classes", [1, 11])
def test_too_few_or_too_many_classes(qnlp, tmp_path, classes):
    file = write_csv(tmp_path / "d.csv", [(f"Text {at}", f"c{at % classes}") for at in range(30)])
    done = qnlp("train", file, "--output", tmp_path / "m")
    assert done.returncode == 2
    assert "2 to 10 classes" in done.stderr


def test_training_never_deletes_a_users_files(qnlp, tmp_path):
    file = write_csv(tmp_path / "d.csv", tickets(20))
    open_bundle("paper-mean").copy_to(tmp_path / "m")
    (tmp_path / "m" / "notes.txt").write_text("mine")
    assert "not a bundle" in qnlp("train", file, "--output", tmp_path).stderr
    assert "notes.txt" in qnlp("train", file, "--output", tmp_path / "m").stderr
    assert (tmp_path / "m" / "notes.txt").read_text() == "mine"
