"""Tables 2 to 5 of the first paper, with its published numbers beside ours."""

import tomllib
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from qnlp_core.assets import ASSETS
from qnlp_core.circuits.gates import Floats
from qnlp_core.explain.attention import channels, sparsity
from qnlp_core.explain.axes import ablate_axes
from qnlp_core.explain.confidence import confidence
from qnlp_core.explain.reading import Reading
from qnlp_core.models.chunk_model import ChunkModel
from qnlp_core.models.evaluation import evaluate
from qnlp_core.progress import Progress, quiet
from qnlp_core.studies.readings import read_labelled_rows
from qnlp_core.studies.tables import Tables

PAPER_MODELS = ("paper-mean", "paper-transformer")
_CONTRAST = ("correct", "incorrect", "d", "r")


def published() -> dict[str, Any]:
    return tomllib.loads((ASSETS / "published.toml").read_text("utf-8"))


def contrast(values: Floats, correct: NDArray[np.bool_]) -> dict[str, float | None]:
    """The means for right and wrong verdicts, Cohen's d, and the point-biserial r."""
    right, wrong = values[correct], values[~correct]
    found: dict[str, float | None] = dict.fromkeys(_CONTRAST)
    found |= {
        name: part.mean() for name, part in (("correct", right), ("incorrect", wrong)) if len(part)
    }
    if (
        len(right)
        and len(wrong)
        and (spread := len(right) * right.var() + len(wrong) * wrong.var())
    ):
        found["d"] = (right.mean() - wrong.mean()) / np.sqrt(spread / (len(values) - 2))
        found["r"] = np.corrcoef(values, correct)[0, 1]
    return found


def _contrasts(
    model: str, measures: pd.DataFrame, correct: NDArray[np.bool_], paper: dict[str, list[float]]
) -> list[dict[str, object]]:
    return [
        {"model": model, "measure": name, **contrast(values.to_numpy(), correct)}
        | {
            f"paper {part}": value
            for part, value in zip(_CONTRAST, paper.get(str(name), ()), strict=False)
        }
        for name, values in measures.items()
    ]


def _table3_measures(reading: Reading) -> dict[str, float]:
    axes = ablate_axes(reading.model, reading.head_input)
    by_axis = {f"{m}_{axis}": getattr(axes[axis], m) for m in ("suff_gap", "comp") for axis in axes}
    return vars(confidence(reading.probabilities)) | by_axis


def paper_tables(
    models: Sequence[ChunkModel], rows: pd.DataFrame, dev: pd.DataFrame, progress: Progress = quiet
) -> Tables:
    paper = published()["first"]
    table2: list[dict[str, object]] = []
    table3, table4, table5, top20 = [], [], [], []
    for done, model in enumerate(models):
        progress("Measuring the models", done, len(models))
        readings, kept = read_labelled_rows(model, rows)
        result, theirs = evaluate(model, kept), paper.get(model.name, {})
        score, name = result.score("", ""), {"model": model.name}
        size = sum(weights.numel() for weights in model.network.parameters())
        ours = {"accuracy": score.accuracy, "macro-F1": score.macro_f1}
        beside = {f"paper {measure}": theirs.get(measure) for measure in ours}
        table2.append(name | ours | {"stored weights": size} | beside)
        on_dev = evaluate(model, dev).score("", "").macro_f1 if len(dev) else None
        table4.append(
            name
            | {"dev macro-F1": on_dev}
            | ours
            | {"paper dev macro-F1": theirs.get("dev")}
            | beside
        )
        measures = pd.DataFrame(map(_table3_measures, readings))
        table3 += _contrasts(model.name, measures, result.correct, theirs.get("table3", {}))
        totals = pd.DataFrame(
            {
                channel: np.abs(values).sum()
                for channel, values in channels(r, r.verdict_index).items()
            }
            for r in readings
        )
        for row in _contrasts(model.name, totals, result.correct, theirs.get("table5", {})):
            share = totals[row["measure"]].sum() / totals.sum().sum()
            table5.append(
                row | {"share": share, "paper share": theirs.get("shares", {}).get(row["measure"])}
            )
        mean_shares = pd.DataFrame(map(sparsity, readings)).mean().to_dict()
        top20.append(name | mean_shares | {"paper a_t": theirs.get("top20")})
    table2.append(
        {"model": "FinBERT, as quoted", **{f"paper {k}": v for k, v in paper["FinBERT"].items()}}
    )
    return {
        "Table 2: accuracy": pd.DataFrame(table2),
        "Table 3: confidence and axis ablation, by correctness": pd.DataFrame(table3),
        "Table 4: the models compared": pd.DataFrame(table4),
        "Table 5: total attribution by channel": pd.DataFrame(table5),
        "Top20Share": pd.DataFrame(top20),
    }
