"""Train the two parsers of `assets/parsers` on the parses of large spaCy pipelines.

Both go on from one that learns headlines and web text. `default`, which the papers' models use,
adds PhraseBank. `open` adds filings and minutes, and rehearses its own parses of the headlines.
"""

import gzip
import random
from pathlib import Path

import spacy
import typer
from spacy.tokens import DocBin

from qnlp_core.assets import PARSERS, RECIPES
from qnlp_core.files.labelled import read_labelled
from qnlp_core.files.table import Table
from qnlp_core.language.parser import Parser
from qnlp_core.language.rules import read_rules
from qnlp_core.language.tokens import Tokeniser
from qnlp_core.training.grammar import Grammar
from qnlp_core.training.parser import Parsed, carry_over, head_agreement, train_parser
from qnlp_core.training.pretrained import half_precision
from qnlp_core.training.recipe import COUNTERFACTUALS

OPEN = ["sentfin", "finance_tweets", "finentity", "english_web", "generated"]
PROSE = ["prose/filings", "prose/central_bank"]
PROSE_SENTENCES, PROSE_DEV = 12_000, 500  # of each file
REHEARSED = ["sentfin", "finance_tweets", "generated"]
PHRASEBANK = ["phrasebank", "phrasebank_more"]


def _texts(data: Path, name: str, split: str) -> list[str]:
    if name == "generated":
        return [text for text, *_ in Grammar(RECIPES / COUNTERFACTUALS, 99).sentences(6000)]
    if name in PROSE:
        lines = gzip.decompress((data / f"{name}.txt.gz").read_bytes()).decode().splitlines()
        chosen = random.Random(0).sample(lines, PROSE_SENTENCES + PROSE_DEV)
        return chosen[PROSE_DEV:] if split == "train" else chosen[:PROSE_DEV]
    if name == "english_web":
        return [
            line
            for line in (data / "english_web.txt").read_text("utf-8").splitlines()
            if line.strip()
        ]
    return list(read_labelled(Table(data / f"{name}.csv"), split)["text"])


def parsed(data: Path, name: str, split: str, teacher: Path, work: Path) -> list[Parsed]:
    """A file's sentences as the teacher parses them, kept in `work`."""
    path = work / f"{Path(name).name}.{split}.spacy"
    if not path.exists():
        pipeline = spacy.load(teacher, exclude=["ner", "lemmatizer", "attribute_ruler"])
        texts = sorted((" ".join(text.split()) for text in _texts(data, name, split)), key=len)
        work.mkdir(parents=True, exist_ok=True)
        with half_precision("cpu"):
            DocBin(["TAG", "HEAD", "DEP"], docs=pipeline.pipe(texts, batch_size=64)).to_disk(path)
    docs = DocBin().from_disk(path).get_docs(spacy.blank("xx").vocab)
    return carry_over(docs, Tokeniser(read_rules()))


def _print_epoch(epoch: int) -> None:
    print(f"epoch {epoch}", flush=True)


def add_prose(data: Path, teacher: Path, work: Path, start: Path, output: Path) -> None:
    tokenise = Tokeniser(read_rules())
    texts = [text for name in REHEARSED for text in _texts(data, name, "train")]
    tokens = [row for row in map(tokenise, texts) if row]
    examples = list(zip(tokens, Parser(start)((), tokens), strict=True))
    examples += [row for name in PROSE for row in parsed(data, name, "train", teacher, work)]
    train_parser(examples, output, 2, _print_epoch, start, 0.002)


def main(
    data: Path,
    teacher: Path,
    prose_teacher: Path,
    work: Path = Path("work"),
    output: Path = PARSERS,
    measure_only: bool = False,
) -> None:
    """DATA holds the data files. TEACHER is en_core_web_trf, and PROSE_TEACHER en_core_web_lg."""
    if not measure_only:
        base = work / "base"
        for folder, files, epochs, start, rate in (
            (base, OPEN, 8, None, 0.003),
            (output / "default", OPEN + 3 * PHRASEBANK, 4, base, 0.002),
        ):
            rows = [row for file in files for row in parsed(data, file, "train", teacher, work)]
            train_parser(rows, folder, epochs, _print_epoch, start, rate)
        add_prose(data, prose_teacher, work, base, output / "open")
    for file in ("phrasebank", "sentfin", *PROSE):
        rows = parsed(data, file, "dev", prose_teacher if file in PROSE else teacher, work)
        for name in ("open", "default"):
            print(f"{name}: {head_agreement(Parser(output / name), rows):.1%} on {file} dev")


if __name__ == "__main__":
    typer.run(main)
