"""One model against another, on the same rows."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
import scipy

from qnlp_core.errors import FileError
from qnlp_core.models.scoring import share_interval

SIGNIFICANT = 0.05


def mcnemar(only_first: int, only_second: int) -> float:
    """The two-sided p-value of McNemar's exact test: might the two be right equally often?"""
    return min(
        1.0,
        2 * float(scipy.special.bdtr(min(only_first, only_second), only_first + only_second, 0.5)),
    )


@dataclass(frozen=True)
class ModelComparison:
    """`rows` has `text`, `label`, `predicted` and `other`, wherever both models answered."""

    name: str
    rows: pd.DataFrame

    @classmethod
    def of(cls, name: str, results: pd.DataFrame, other: pd.Series) -> "ModelComparison":
        rows = results[["text", "label", "predicted"]].assign(other=other)
        rows = rows[(rows["predicted"] != "") & (rows["other"] != "")]
        if rows.empty:
            raise FileError(f"No row has an answer from both this model and {name}.")
        return cls(name, rows)

    def differing(self) -> pd.DataFrame:
        """The rows on which the two differ, and which of them is right."""
        rows = self.rows[self.rows["predicted"] != self.rows["other"]]
        right = [
            label and {ours: "this model", theirs: "the other"}.get(label, "neither")
            for _, label, ours, theirs in rows.itertuples(index=False)
        ]
        return rows.assign(right=pd.Series(right, rows.index, dtype=object))

    def summary(self) -> dict[str, Any]:
        differing, labelled = self.differing(), self.rows[self.rows["label"] != ""]
        same = len(self.rows) - len(differing)
        ours, theirs, neither = (
            int((differing["right"] == who).sum()) for who in ("this model", "the other", "neither")
        )

        def accuracy(column: str) -> float | None:
            return float((labelled[column] == labelled["label"]).mean()) if len(labelled) else None

        return {
            "name": self.name,
            "rows": len(self.rows),
            "agreement": same / len(self.rows),
            "agreement_interval": list(share_interval(same, len(self.rows))),
            "labelled": len(labelled),
            "accuracy": accuracy("predicted"),
            "other_accuracy": accuracy("other"),
            "only_this_right": ours,
            "only_other_right": theirs,
            "neither_right": neither,
            "p_value": mcnemar(ours, theirs) if len(labelled) else None,
            "differing": [{"row": at + 1} | row for at, row in differing.to_dict("index").items()],
        }

    def describe(self) -> str:
        found = self.summary()
        low, high = found["agreement_interval"]
        agreement = (
            f"It agrees with {self.name} on {found['agreement']:.1%} of {found['rows']:,} rows "
            f"(95%: {low:.1%} to {high:.1%})."
        )
        if not found["labelled"]:
            return f"{agreement} With no labels, nothing shows which of them is right."
        ours, theirs = found["only_this_right"], found["only_other_right"]
        better = "This model" if ours > theirs else "The other"
        outcome = (
            f"{better} is better" if found["p_value"] < SIGNIFICANT else "The gap may be chance"
        )
        return (
            f"{agreement} On the {found['labelled']:,} with labels it is right on "
            f"{found['accuracy']:.1%}, and the other on {found['other_accuracy']:.1%}. Where they "
            f"differ, it is right on {ours:,}, the other on {theirs:,} and neither on "
            f"{found['neither_right']:,}. {outcome} (McNemar's exact test, "
            f"p = {found['p_value']:.2g})."
        )
