"""The project's data files, and the publishers' files that each is made from."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from qnlp_core.datasets import prose, publishers
from qnlp_core.datasets.publishers import Fields


class Publication(NamedTuple):
    """A publisher's files. `pattern` matches the end of their paths, at any depth."""

    pattern: str
    read: Callable[[Path], Iterator[Fields]]


class DataFile(NamedTuple):
    """One of our files.

    Attributes:
        file: Its path in a data folder. A `.csv` has a header; any other has one text a line.
        publications: Where its texts come from.
        published: The columns that the publisher gives. A row's hash covers these.
        listed: The columns that are ours, and so stand beside the hash in the list.
    """

    file: str
    publications: tuple[Publication, ...]
    published: tuple[str, ...] = ("text", "label")
    listed: tuple[str, ...] = ("split",)

    @property
    def columns(self) -> list[str]:
        return sorted({*self.published, *self.listed}, key=_COLUMN_ORDER.index)


_COLUMN_ORDER = (
    "text about label published_label finbert spans genre source split agreement".split()
)
_TEXT = ("text",)
_MODEL_LABELLED = ("label", "split")

_SENTFIN = Publication("SEntFiN*.csv", publishers.sentfin)
_FINENTITY = Publication("FinEntity.json", publishers.finentity)
_FILINGS = (Publication("pdfs/*.pdf", prose.pdf_file),)
_CALLS = (Publication("ects/*.txt", prose.text_file),)
_CENTRAL_BANK = (
    Publication("raw_data/meeting_minutes/*.txt", prose.text_file),
    Publication("raw_data/speech/text/all/*.txt", prose.text_file),
)

DATA_FILES = (
    DataFile("phrasebank.csv", (Publication("Sentences_AllAgree.txt", publishers.phrasebank),)),
    DataFile(
        "phrasebank_more.csv",
        (Publication("Sentences_[0-9][0-9]Agree.txt", publishers.phrasebank),),
        ("text", "label", "agreement"),
    ),
    DataFile("sentfin.csv", (_SENTFIN,)),
    DataFile("finentity.csv", (_FINENTITY,)),
    DataFile("entities.csv", (_SENTFIN, _FINENTITY), ("text", "about", "label", "source")),
    DataFile(
        "finance_tweets.csv",
        tuple(Publication(f"sent_{s}.csv", publishers.finance_tweets) for s in ("train", "valid")),
    ),
    DataFile("airline_tweets.csv", (Publication("Tweets.csv", publishers.airline_tweets),)),
    DataFile("bengali.csv", (Publication("multichannel_bsentiment_*.tsv", publishers.bengali),)),
    DataFile(
        "rationales.csv",
        (Publication("sentivent_implicit.csv", publishers.sentivent),),
        ("text", "label", "spans"),
    ),
    DataFile(
        "minutes.csv",
        (Publication("dataset_label.csv", publishers.fomc_labels),),
        ("text", "published_label"),
        _MODEL_LABELLED,
    ),
    DataFile(
        "finbert_answers.csv",
        (Publication("training_data.csv", publishers.finbert_answers),),
        ("text", "finbert"),
        (),
    ),
    DataFile("filings.csv", _FILINGS, _TEXT, _MODEL_LABELLED),
    DataFile("calls.csv", _CALLS, _TEXT, _MODEL_LABELLED),
    DataFile(
        "prose_train.csv", (*_FILINGS, *_CALLS, *_CENTRAL_BANK), _TEXT, ("label", "genre", "split")
    ),
    DataFile("prose/filings.txt.gz", _FILINGS, _TEXT, ()),
    DataFile("prose/calls.txt.gz", _CALLS, _TEXT, ()),
    DataFile("prose/central_bank.txt.gz", _CENTRAL_BANK, _TEXT, ()),
    DataFile(
        "english_web.txt", (Publication("en_ewt-ud-*.conllu", publishers.treebank),), _TEXT, ()
    ),
)
