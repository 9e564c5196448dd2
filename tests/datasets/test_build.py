"""Made-up files in each publisher's layout, against data files that are written out by hand."""

import csv
import gzip
import json
import re
import shutil
from pathlib import Path

import pytest

from qnlp_core.assets import RECIPES
from qnlp_core.datasets.build import FileStatus, build_data, check_data
from qnlp_core.datasets.catalogue import DATA_FILES
from qnlp_core.datasets.prose import possible_sentences
from qnlp_core.datasets.rows import ROW_LISTS, list_path, read_rows, write_list
from qnlp_core.errors import FileError
from tests.documents.samples import column, pdf
from tests.samples import ROOT

FILING = "Sales in the U.S. Division rose by 5%."
CALL = "We grew at ACME. Orders rose as well."
SPEECH = "Growth was weak in the second quarter."
MINUTE = "Prices rose a little in the spring."
SOURCES = {
    "bank/Sentences_AllAgree.txt": "Caf\xe9 sales @ home rose .@positive\r\nIt met .@neutral\r\n",
    "bank/Sentences_75Agree.txt": "It met .@neutral\r\nIt won .@positive\r\n",
    "bank/Sentences_50Agree.txt": "It won .@positive\r\nIt left .@negative\r\n",
    "SEntFiN.csv": "S No.,Title,Decisions,Words\n"
    "1,Gold up; tin down,\"{'Gold': 'positive', 'tin': 'negative'}\",4\n"
    '2,"Ode\'s, Ash gain ","{""Ode\'s, Ash"": \'positive\'}",3\n',
    "FinEntity/data/FinEntity.json": json.dumps(
        [{"content": " Acme fell. ", "annotations": [{"value": "Acme", "label": "Negative"}]}]
    ),
    "sent_train.csv": 'text,label\n$A cut,0\n"$B up,\r\nagain",1\n',
    "sent_valid.csv": "text,label\n$C meets,2\n",
    "Tweets.csv": "tweet_id,airline_sentiment,text\n"
    "1,negative,@United @jo call +1 (555) 010-0000 or jo@mail.example on flight 1234567\n",
    "multichannel_bsentiment_dev.tsv": "id\ttext\tclass_label\n1\t খুব ভালো \tPositive\n",
    "sentivent_implicit.csv": "id\tpolarity\tsentence\tpolex_span\n"
    "a 00 00\tpositive\tAcme ' s sales rose 5 % to $ 3 .\t(4, 6)\n"
    "a 00 01\tpositive\tAcme ' s sales rose 5 % to $ 3 .\t(3, 3)\n",
    "dataset_label.csv": "id,sentence,Sandro,Ziwei\n"
    "1,Jobs grew.,,positive\n2,Rates held. ,neutral,\n",
    "training_data.csv": "sentence,label,label_new\nJobs grew\xa1\xaaslowly.,Negative,Positive\n",
    "ECTSum/data/final/test/ects/A.txt": f"Thank you\n{CALL}\nThat is all.\n",
    "ECTSum/data/final/test/gt_summaries/A.txt": "Not a call.\n",
    "fomc/raw_data/meeting_minutes/1.txt": f'They said "stop." {MINUTE} Then they left.',
    "fomc/raw_data/speech/text/all/1.txt": "Growth was  weak\nin the second quarter.",
    "en_ewt-ud-dev.conllu": "# sent_id = a\n# text = Hi!\n1\tHi\n\n# text = Go.\n",
}
LATIN_1 = ("bank/", "training_data")
OURS = {
    "phrasebank.csv": "text,label,split\nIt met .,neutral,test\n"
    "Café sales @ home rose .,positive,train\n",
    "phrasebank_more.csv": "text,label,split,agreement\n"
    "It won .,positive,train,75\nIt left .,negative,train,50\n",
    "sentfin.csv": 'text,label,split\n"Ode\'s, Ash gain",positive,dev\n',
    "finentity.csv": "text,label,split\nAcme fell.,negative,train\n",
    "entities.csv": "text,about,label,source,split\nGold up; tin down,tin,negative,sentfin,test\n"
    '"Ode\'s, Ash gain","Ode\'s, Ash",positive,sentfin,dev\n'
    "Acme fell.,Acme,negative,finentity,train\n",
    "finance_tweets.csv": 'text,label,split\n$A cut,negative,dev\n"$B up,\nagain",positive,train\n'
    "$C meets,neutral,test\n",
    "airline_tweets.csv": "text,label,split\n"
    "@United @user call 000 or name@example.com on flight 1234567,negative,train\n",
    "bengali.csv": "text,label,split\nখুব ভালো,positive,test\n",
    "rationales.csv": "text,label,spans,split\n"
    'Acme\'s sales rose 5% to $3.,positive,"[[7, 12], [13, 20]]",dev\n',
    "minutes.csv": "text,label,published_label,split\n"
    "Jobs grew.,positive,positive,dev\nRates held. ,negative,neutral,test\n",
    "finbert_answers.csv": "text,finbert\nJobs grew¡ªslowly.,negative\n",
    "filings.csv": f"text,label,split\n{FILING},positive,test\n",
    "calls.csv": f"text,label,split\n{CALL},positive,dev\n",
    "prose_train.csv": "text,label,genre,split\n"
    f"{SPEECH},negative,central_bank,train\n{FILING},positive,filings,train\n",
    "prose/filings.txt.gz": f"{FILING}\n",
    "prose/calls.txt.gz": f"{CALL}\n",
    "prose/central_bank.txt.gz": f"{SPEECH}\n{MINUTE}\n",
    "english_web.txt": "Go.\nHi!\nGo.\n",
}


def write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)


def content(path):
    data = path.read_bytes()
    return (gzip.decompress(data) if path.suffix == ".gz" else data).decode()


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("datasets")
    for name, text in SOURCES.items():
        write(
            folder / "sources" / name,
            text.encode("latin-1" if name.startswith(LATIN_1) else "utf-8"),
        )
    write(
        folder / "sources/pdfs/A.pdf",
        pdf(column(["Results", "Sales in the U.S."]), column(["Division rose by 5%."])),
    )
    for name, text in OURS.items():
        write(folder / "ours" / name, text.encode())
    for data_file in DATA_FILES:
        write_list(data_file, folder / "ours", folder / "lists")
    return folder


@pytest.fixture
def folder(originals, tmp_path):
    return Path(shutil.copytree(originals, tmp_path / "copy"))


def build(folder):
    results = build_data(folder / "sources", folder / "data", folder / "lists")
    return {result.file: result for result in results}


def edit(path, old, new):
    assert old in path.read_text("latin-1")
    path.write_text(path.read_text("latin-1").replace(old, new), "latin-1")


def test_every_file_is_rebuilt_exactly_from_its_publishers_layout(folder):
    results = build(folder)
    assert [file for file, result in results.items() if result.status != FileStatus.WHOLE] == []
    assert {file: content(folder / "data" / file) for file in results} == OURS
    assert {r.status for r in check_data(folder / "data", folder / "lists")} == {FileStatus.WHOLE}


@pytest.mark.parametrize("old, new", [("$A cut", "$A cuts"), ("cut,0", "cut,1"), ("$A cut,0", "")])
def test_a_file_that_lacks_a_row_is_never_given_our_name(folder, old, new):
    edit(folder / "sources/sent_train.csv", old, new)
    assert build(folder)["finance_tweets.csv"][1:4] == (FileStatus.DIFFERENT, 2, 3)
    assert not (folder / "data/finance_tweets.csv").exists()
    assert len(read_rows(folder / "data/partial/finance_tweets.csv")) == 2


def test_a_partial_build_spares_a_whole_file_and_a_whole_one_clears_the_partial(folder):
    tweets, built = folder / "sources/sent_train.csv", folder / "data/finance_tweets.csv"
    build(folder)
    edit(tweets, "cut,0", "cut,1")
    build(folder)
    assert content(built) == OURS[built.name]
    edit(tweets, "cut,1", "cut,0")
    assert build(folder)[built.name].status == FileStatus.WHOLE
    assert not (folder / "data/partial" / built.name).exists()


def test_a_missing_download_or_list_is_named_and_stops_nothing_else(folder):
    (folder / "sources/FinEntity/data/FinEntity.json").unlink()
    (folder / "lists/prose/calls.csv").unlink()
    skipped = {f: r.note for f, r in build(folder).items() if r.status != FileStatus.WHOLE}
    assert "wheel" in skipped.pop("prose/calls.txt.gz")
    assert skipped == dict.fromkeys(["finentity.csv", "entities.csv"], "needs FinEntity.json")


def test_a_linked_clone_is_read_once(folder):
    (folder / "sources/fomc").rename(folder / "elsewhere")
    (folder / "sources/fomc").symlink_to(folder / "elsewhere")
    (folder / "elsewhere/back").symlink_to(folder / "sources")
    assert {result.status for result in build(folder).values()} == {FileStatus.WHOLE}


@pytest.mark.parametrize(
    "name, data",
    [
        ("Tweets.csv", b"id,words\n1,hello\n"),
        ("FinEntity/data/FinEntity.json", b"<html>"),
        ("FinEntity/data/FinEntity.json", b'{"a": 1}'),
        ("pdfs/A.pdf", b"version 1 of a pointer to a file"),
    ],
)
def test_a_file_in_another_layout_is_named_and_nothing_is_written(folder, name, data):
    (folder / "sources" / name).write_bytes(data)
    with pytest.raises(FileError, match=f"{re.escape(name)}: it is not in its publisher's layout"):
        build(folder)
    assert not (folder / "data").exists()


@pytest.mark.parametrize(
    "old, new, found, note",
    [
        ("neutral,test", "neutral,dev", 1, "1 row(s) changed or added"),
        ("negative,neutral", "negative,positive", 1, "1 row(s) changed or added"),
        ("grew.,positive", "grew.,neutral", 1, "1 row(s) changed or added"),
        ("grew", "fell", 1, "1 row(s) changed or added"),
        ("dev\n", "dev\nJobs grew.,positive,positive,dev\n", 2, "1 row(s) changed or added"),
        ("Jobs grew.,positive,positive,dev\n", "", 1, "rows are missing"),
    ],
)
def test_the_check_sees_any_change_to_a_row(folder, old, new, found, note):
    edit(folder / "ours/minutes.csv", old, new)
    wrong = [
        r for r in check_data(folder / "ours", folder / "lists") if r.status != FileStatus.WHOLE
    ]
    assert wrong == [("minutes.csv", FileStatus.DIFFERENT, found, 2, note)]


def test_the_check_sees_another_order(folder):
    (folder / "ours/english_web.txt").write_text("Go.\nGo.\nHi!\n")
    assert check_data(folder / "ours", folder / "lists")[-1].note == "in another order"


def test_a_sentence_is_offered_however_its_abbreviations_are_split():
    text = "Sales rose a lot in the U.S. Costs fell a lot in Europe too. " * 200
    assert {
        "Sales rose a lot in the U.S.",
        "Costs fell a lot in Europe too.",
        "Sales rose a lot in the U.S. Costs fell a lot in Europe too.",
    } <= {row["text"] for row in possible_sentences(text)}


def test_the_command_counts_rows_and_fails_unless_they_are_ours(qnlp, folder):
    for name in ("pdfs", "fomc", "ECTSum"):
        shutil.rmtree(folder / "sources" / name)
    built = qnlp("data", "build", folder / "sources", "--output", folder / "data")
    assert built.returncode == 1 and not (folder / "data").exists()
    assert re.search(r"(?m)^phrasebank.csv +NOT OURS +0 of 2,259 rows", built.stdout)
    assert re.search(r"(?m)^filings.csv +skipped +needs pdfs/\*.pdf", built.stdout)
    assert qnlp("data", "check", folder / "ours").returncode == 1
    for arguments in (["check"], ["build", "--output", folder / "data"]):
        for place in ("lists/prose", "absent"):
            refused = qnlp("data", *arguments, folder / place)
            assert refused.returncode == 2 and len(refused.stderr.splitlines()) == 1


def listed(path):
    with path.open(encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


def test_the_shipped_lists_hold_no_text_and_the_manual_gives_their_sizes():
    manual = (ROOT / "docs/data.md").read_text("utf-8")
    for data_file in DATA_FILES:
        header, *lines = list_path(data_file, ROW_LISTS).read_text("ascii").splitlines()
        assert header == ",".join(["hash", *data_file.listed])
        assert all(re.fullmatch(r"[0-9a-f]{12}(,[a-z_]+)*", line) for line in lines)
        assert f"| `{data_file.file}` | {len(lines):,} |" in manual


@pytest.mark.parametrize("genre", ["filings", "calls", "central_bank"])
def test_our_own_labels_name_sentences_of_the_corpus_and_none_that_is_held_out(genre):
    def hashes(*paths):
        return {row["hash"] for path in paths for row in listed(path)}

    corpus = hashes(ROW_LISTS / f"prose/{genre}.csv")
    assert set() < hashes(*RECIPES.glob(f"labels/{genre}*.csv")) <= corpus
    assert not corpus & hashes(ROW_LISTS / "filings.csv", ROW_LISTS / "calls.csv")
