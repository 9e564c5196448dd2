"""A reader for each publisher's layout.

Each gives every row that our file could hold, as a mapping from column to value. It need not choose
among them, drop repeats or settle conflicting labels: the list of row hashes does that.
"""

import csv
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

Fields = dict[str, str]

_AGREEMENT = re.compile(r"Sentences_(\w+)Agree")
_DECISION = re.compile(r"""[{,]\s*['"](.*?)['"]\s*:\s*['"](positive|negative|neutral)['"]""")
_TWEET_CLASSES = {"0": "negative", "1": "positive", "2": "neutral"}  # bearish, bullish, neutral
_AIRLINES = "united|usairways|americanair|southwestair|jetblue|virginamerica|delta"
_PERSONAL = [
    (re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+"), "name@example.com"),
    (re.compile(rf"(?<!\w)@(?!(?:{_AIRLINES})\b)\w+", re.IGNORECASE), "@user"),
    (re.compile(r"\+?\d[\d\s().-]{8,}\d"), "000"),
]
_FOMC_ANNOTATORS = ("Ziwei", "Sandro")
_CLITICS = {"s", "t", "ll", "re", "ve", "d", "m"}
_CONLLU_TEXT = "# text = "


def _lines(path: Path, encoding: str = "utf-8-sig") -> list[str]:
    """A byte that is not in the encoding spoils only its own row, which is then not found."""
    return path.read_text(encoding, "replace").split("\n")


def _records(path: Path, delimiter: str = ",", encoding: str = "utf-8-sig") -> Iterator[Fields]:
    with path.open(encoding=encoding, errors="replace") as stream:
        yield from csv.DictReader(stream, delimiter=delimiter, restval="")


def phrasebank(path: Path) -> Iterator[Fields]:
    """`sentence@label` in Latin-1. The file's name says how many of the annotators agreed."""
    agreement = _AGREEMENT.sub(r"\1", path.stem)
    for line in _lines(path, "latin-1"):
        text, _, label = line.rpartition("@")
        yield {"text": text.strip(), "label": label.strip(), "agreement": agreement}


def sentfin(path: Path) -> Iterator[Fields]:
    """A headline, and a label for each entity in it, written as a Python or JSON dictionary."""
    for record in _records(path):
        for about, label in _DECISION.findall(record["Decisions"]):
            text = record["Title"].strip()
            yield {"text": text, "about": about, "label": label, "source": "sentfin"}


def finentity(path: Path) -> Iterator[Fields]:
    """A JSON list of paragraphs, with a label for each mention of an entity."""
    for paragraph in json.loads(path.read_bytes()):
        text = paragraph["content"].strip()
        for mention in paragraph["annotations"]:
            about, label = mention["value"], mention["label"].lower()
            yield {"text": text, "about": about, "label": label, "source": "finentity"}


def finance_tweets(path: Path) -> Iterator[Fields]:
    for record in _records(path):
        yield {"text": record["text"].strip(), "label": _TWEET_CLASSES.get(record["label"], "")}


def without_personal_details(tweet: str) -> str:
    """Email addresses, long numbers and every handle but an airline's give way to placeholders."""
    for pattern, placeholder in _PERSONAL:
        tweet = pattern.sub(placeholder, tweet)
    return tweet


def airline_tweets(path: Path) -> Iterator[Fields]:
    for record in _records(path):
        text = without_personal_details(record["text"]).strip()
        yield {"text": text, "label": record["airline_sentiment"]}


def bengali(path: Path) -> Iterator[Fields]:
    for record in _records(path, "\t"):
        yield {"text": record["text"].strip(), "label": record["class_label"].lower()}


def fomc_labels(path: Path) -> Iterator[Fields]:
    """Sentences of the minutes, with a column of labels for each of two annotators."""
    for record in _records(path, encoding="latin-1"):
        for annotator in _FOMC_ANNOTATORS:
            yield {"text": record["sentence"], "published_label": record[annotator].lower()}


def finbert_answers(path: Path) -> Iterator[Fields]:
    for record in _records(path, encoding="latin-1"):
        yield {"text": record["sentence"], "finbert": record["label"].lower()}


def join_tokens(tokens: list[str]) -> tuple[str, list[int]]:
    """Tokens as running text, and where each starts in it.

    >>> join_tokens("Acme ' s rose 5 % ( to $ 3 ) .".split())[0]
    "Acme's rose 5% (to $3)."
    """
    text, starts = "", []
    for before, token in zip(["(", *tokens], tokens, strict=False):
        attached = token[0] in ".,%:;!?)'" or before[-1] in "$("
        if not attached and not (before == "'" and token in _CLITICS):
            text += " "
        starts.append(len(text))
        text += token
    return text, starts


def sentivent(path: Path) -> Iterator[Fields]:
    """A line for each marked span of a sentence, given by its first and last token."""
    marked: dict[tuple[str, str, str], set[tuple[int, int]]] = defaultdict(set)
    for record in _records(path, "\t"):
        first, last = map(int, re.findall(r"\d+", record["polex_span"]))
        sentence_id = record["id"].rpartition(" ")[0]
        marked[sentence_id, record["sentence"], record["polarity"]].add((first, last))
    for (_, sentence, label), spans in marked.items():
        tokens = sentence.split()
        text, starts = join_tokens(tokens)
        inside = sorted(span for span in spans if max(span) < len(tokens))
        offsets = [[starts[first], starts[last] + len(tokens[last])] for first, last in inside]
        yield {"text": text, "label": label, "spans": json.dumps(offsets)}


def treebank(path: Path) -> Iterator[Fields]:
    """CoNLL-U, in which a comment gives each sentence as it was written."""
    for line in _lines(path):
        if line.startswith(_CONLLU_TEXT):
            yield {"text": line.removeprefix(_CONLLU_TEXT).strip()}
