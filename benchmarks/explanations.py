"""One explanation, and the interventions on a whole split."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.bert import bert
from benchmarks.timing import Row, against, alone, each, held_out_texts, median, seconds
from qnlp_core.explain.responses import metrics_table
from qnlp_core.lens import Lens
from qnlp_core.models.loading import load_chunk_model
from qnlp_core.studies.faithfulness import family_responses

SAMPLE = 8  # sentences for the slow peers
_WARM_UP = "Sales fell."


def run(data: Path) -> Iterator[Row]:
    lens, texts = Lens(load_chunk_model("default")), held_out_texts(data)
    ours = each(lens.explain, [_WARM_UP, *texts])
    for peer, explain in (
        ("SHAP on BERT", bert().shap),
        ("Captum on BERT, 50 steps", bert().integrated_gradients),
    ):
        theirs = each(explain, [_WARM_UP, *texts[:SAMPLE]]).mean()
        yield against(f"A full explanation, mean of {SAMPLE}", ours[:SAMPLE].mean(), peer, theirs)
    yield alone(f"The same, 95th percentile of {len(texts)}", float(np.quantile(ours, 0.95)))
    words = " ".join(texts).replace(" .", " , and").split()
    for count in (30, 300):
        explain_one = partial(lens.explain, " ".join(words[:count]))
        yield alone(f"Explaining a sentence of {count} words", median(explain_one))
    took = seconds(
        lambda: metrics_table(list(family_responses(lens.read_all(texts)).values()), len(texts))
    )
    yield alone(f"DC, PR and MVR, every family, {len(texts)} sentences", took)
