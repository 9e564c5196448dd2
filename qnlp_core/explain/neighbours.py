"""The labelled examples whose Bloch vectors are most like a sentence's."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from qnlp_core.circuits.gates import Floats
from qnlp_core.explain.reading import Reading
from qnlp_core.files.labelled import read_labelled
from qnlp_core.files.layout import FileLayout
from qnlp_core.files.table import Table
from qnlp_core.language.chunks import Sentence
from qnlp_core.models.chunk_model import ChunkModel

MAX_EXAMPLES = 20_000  # a larger file is sampled


@dataclass(frozen=True)
class ExampleIndex:
    examples: pd.DataFrame  # text and label
    bloch: Floats  # every example's chunks, end to end
    starts: list[int]

    @classmethod
    def of(cls, model: ChunkModel, labelled: pd.DataFrame) -> "ExampleIndex":
        sample = labelled.sample(min(len(labelled), MAX_EXAMPLES), random_state=0)[
            ["text", "label"]
        ]
        read = model.reader.read_all(list(sample["text"]))
        sentences = [sentence for sentence in read if isinstance(sentence, Sentence)]
        chunks = [chunk for sentence in sentences for chunk in sentence.chunks]
        bloch = (
            model.ansatz(model.ansatz.encode(chunks))[0].cpu().numpy()
            if chunks
            else np.zeros((0, 3))
        )
        starts = np.cumsum([0, *(len(sentence.chunks) for sentence in sentences)])[:-1].tolist()
        return cls(sample.loc[[isinstance(s, Sentence) for s in read]], bloch, starts)

    def nearest(self, reading: Reading, count: int = 5) -> pd.DataFrame:
        """The nearest examples, by the mean distance from each chunk to the other's nearest."""
        if not self.starts:
            return self.examples.assign(distance=0.0)
        ours = reading.bloch[reading.strongest(reading.verdict_index, 12)]
        gaps = np.linalg.norm(self.bloch[:, None] - ours, axis=-1)
        sizes = np.diff([*self.starts, len(self.bloch)])
        theirs = np.add.reduceat(gaps.min(1), self.starts) / sizes
        distance = (np.minimum.reduceat(gaps, self.starts).mean(1) + theirs) / 2
        others = self.examples.assign(distance=distance)
        return others[others["text"] != reading.sentence.text].nsmallest(count, "distance")


def training_examples(model: ChunkModel) -> pd.DataFrame | None:
    """The rows of the user's own file that a model was trained on, if the file is still there.

    A bundle holds the file's path and none of its text, so sharing a bundle shares no data.
    """
    for source in model.card.recipe.get("data", []):
        if (path := Path(source["file"])).is_absolute() and path.is_file():
            layout = FileLayout(**source.get("layout", {}))
            table = Table(path, text_column=source["text_column"], layout=layout)
            return read_labelled(table, label_column=source["label_column"])
    return None
