"""One explanation, and the interventions on a whole split."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.bert import bert
from benchmarks.timing import Row, against, each, held_out_texts, median, seconds, shown, under
from qnlp_core.explain.responses import metrics_table
from qnlp_core.lens import Lens
from qnlp_core.models.loading import load_chunk_model
from qnlp_core.studies.faithfulness import family_responses

SAMPLE = 8  # sentences for the slow peers


def run(data: Path) -> Iterator[Row]:
    lens, texts = Lens(load_chunk_model("default")), held_out_texts(data)
    ours = each(lens.explain, texts)
    yield under("One explanation, 95th percentile", float(np.quantile(ours, 0.95)), 0.1)
    for peer, explain, factor in (
        ("SHAP on BERT", bert().shap, 200),
        ("Captum on BERT, 50 steps", bert().integrated_gradients, 40),
    ):
        theirs = each(explain, texts[: SAMPLE + 1]).mean()
        yield against(
            f"One explanation, mean of {SAMPLE}", ours[:SAMPLE].mean(), peer, theirs, factor
        )
    words = " ".join(texts).replace(" .", " , and").split()
    short, long = (median(lambda n=n: lens.explain(" ".join(words[:n]))) for n in (30, 300))  # type: ignore[misc]
    yield Row(
        "Explaining 300 words",
        shown(long),
        f"30 words: {shown(short)}",
        "under 10x",
        long < 10 * short,
    )
    took = seconds(
        lambda: metrics_table(list(family_responses(lens.read_all(texts)).values()), len(texts))
    )
    yield under(f"DC, PR and MVR, every family, {len(texts)} sentences", took, 30)
