"""Train the two parsers of `assets/parsers` on a large spaCy pipeline's parses.

`open` sees no PhraseBank. `default` goes on from it, with PhraseBank added.
"""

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
PHRASEBANK = ["phrasebank", "phrasebank_more"]


def _texts(data: Path, name: str, split: str) -> list[str]:
    if name == "generated":
        return [text for text, _ in Grammar(RECIPES / COUNTERFACTUALS, 99).sentences(6000)]
    if name == "english_web":
        return [
            line
            for line in (data / "english_web.txt").read_text("utf-8").splitlines()
            if line.strip()
        ]
    return list(read_labelled(Table(data / f"{name}.csv"), split)["text"])


def main(
    data: Path,
    teacher: Path,
    work: Path = Path("work"),
    output: Path = PARSERS,
    measure_only: bool = False,
) -> None:
    """DATA holds the data files, and TEACHER is the folder of en_core_web_trf."""
    tokenise, vocab = Tokeniser(read_rules()), spacy.blank("xx").vocab

    def parsed(name: str, split: str = "train") -> list[Parsed]:
        path = work / f"{name}.{split}.spacy"
        if not path.exists():
            pipeline = spacy.load(teacher, exclude=["ner", "lemmatizer", "attribute_ruler"])
            texts = sorted((" ".join(text.split()) for text in _texts(data, name, split)), key=len)
            work.mkdir(parents=True, exist_ok=True)
            with half_precision("cpu"):
                DocBin(["TAG", "HEAD", "DEP"], docs=pipeline.pipe(texts, batch_size=64)).to_disk(
                    path
                )
        return carry_over(DocBin().from_disk(path).get_docs(vocab), tokenise)

    dev = {name: parsed(name, "dev") for name in ("phrasebank", "sentfin")}
    plans = [
        ("open", OPEN, 8, None, 0.003),
        ("default", OPEN + 3 * PHRASEBANK, 4, output / "open", 0.002),
    ]
    for name, files, epochs, start, rate in plans:
        if not measure_only:
            examples = [example for file in files for example in parsed(file)]
            train_parser(
                examples, output / name, epochs, lambda epoch: print(f"epoch {epoch}"), start, rate
            )
        for file, rows in dev.items():
            print(
                f"{name}: {head_agreement(Parser(output / name), rows):.1%} "
                f"of heads agree on {file} dev"
            )


if __name__ == "__main__":
    typer.run(main)
