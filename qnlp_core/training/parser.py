"""Training the small tagger and parser on a large pipeline's parses."""

import random
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch

from qnlp_core.language.parser import READS_KEYS, Parse, Parser, key_doc, project
from qnlp_core.language.tokens import Token, Tokeniser

Parsed = tuple[list[Token], Parse]

WIDTH = 96
BATCH_SENTENCES = 48
_LISTENER = {"@architectures": "spacy.Tok2VecListener.v1", "width": WIDTH, "upstream": "*"}
_COMPONENTS: dict[str, dict[str, object]] = {
    "tok2vec": {
        "model": {
            "@architectures": "spacy.Tok2Vec.v2",
            "embed": {
                "@architectures": "spacy.MultiHashEmbed.v2",
                "width": WIDTH,
                "attrs": ["ORTH", "SUFFIX"],
                "rows": [5000, 1000],
                "include_static_vectors": False,
            },
            "encode": {
                "@architectures": "spacy.MaxoutWindowEncoder.v2",
                "width": WIDTH,
                "depth": 4,
                "window_size": 1,
                "maxout_pieces": 2,
            },
        }
    },
    "tagger": {"model": {"@architectures": "spacy.Tagger.v2", "tok2vec": _LISTENER}},
    "parser": {
        "model": {
            "@architectures": "spacy.TransitionBasedParser.v2",
            "state_type": "parser",
            "extra_state_tokens": False,
            "hidden_width": 64,
            "maxout_pieces": 2,
            "use_upper": True,
            "tok2vec": _LISTENER,
        },
        "min_action_freq": 60,
    },
}


def carry_over(docs: Iterable[Doc], tokenise: Tokeniser) -> list[Parsed]:
    """The teacher's parses, on our tokens."""
    tokenised = ((doc, tokenise(doc.text)) for doc in docs)
    return [(tokens, project(doc, tokens)) for doc, tokens in tokenised if tokens]


def head_agreement(parser: Parser, parsed: Sequence[Parsed]) -> float:
    """The share of tokens, punctuation included, whose head is the teacher's."""
    ours = parser((), [tokens for tokens, _ in parsed])
    pairs = [
        pair
        for mine, (_, theirs) in zip(ours, parsed, strict=True)
        for pair in zip(mine.heads, theirs.heads, strict=True)
    ]
    return sum(a == b for a, b in pairs) / len(pairs)


def _blank() -> Language:
    # "xx" loads in a tenth of the time of "en", whose tokeniser we would not use.
    pipeline = spacy.blank("xx")
    for name, config in _COMPONENTS.items():
        pipeline.add_pipe(name, config=config)
    pipeline.meta[READS_KEYS] = True
    return pipeline


def train_parser(
    parsed: Sequence[Parsed],
    output: Path,
    epochs: int,
    after_epoch: Callable[[int], None],
    start_from: Path | None = None,
    learning_rate: float = 0.003,
) -> None:
    """Train, saving to `output` after each epoch. The rate falls to zero in a straight line."""
    spacy.util.fix_random_seed(0)
    output.mkdir(parents=True, exist_ok=True)
    pipeline = spacy.load(start_from) if start_from else _blank()
    if start_from:  # a trained tagger cannot take a new tag
        tags = set(pipeline.pipe_labels["tagger"])
        parsed = [(tokens, parse) for tokens, parse in parsed if tags.issuperset(parse.tags)]
    examples = [
        Example(key_doc(pipeline.vocab, tokens), key_doc(pipeline.vocab, tokens, parse))
        for tokens, parse in parsed
    ]
    optimiser = pipeline.resume_training() if start_from else pipeline.initialize(lambda: examples)
    for epoch in range(epochs):
        random.shuffle(examples)
        for step, batch in enumerate(minibatch(examples, BATCH_SENTENCES)):
            done = (epoch + step * BATCH_SENTENCES / len(examples)) / epochs
            optimiser.learn_rate = learning_rate * (1 - done)
            pipeline.update(batch, drop=0.1, sgd=optimiser)
        pipeline.to_disk(output)
        # Every key seen in training is in this file, and the parser needs only its labels.
        labels = {label for names in pipeline.pipe_labels.values() for label in names}
        spacy.strings.StringStore(sorted(labels)).to_disk(output / "vocab" / "strings.json")
        after_epoch(epoch + 1)
