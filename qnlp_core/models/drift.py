"""How a set of texts differs from the data that a model was made on."""

from collections import Counter
from collections.abc import Iterable, Sequence

import pandas as pd

from qnlp_core.errors import TextError
from qnlp_core.models.card import Card, Profile
from qnlp_core.models.results import Verdict
from qnlp_core.models.scoring import share_interval

Measure = tuple[str, str, str, bool]
ACCURACY = "accuracy on the file's labels"
_COLUMNS = ["measure", "training data", "these texts", "drifted"]
# Rules of thumb for a change that is worth a look. All but the first are differences of shares.
_LENGTH_RATIO = 1.75
_UNKNOWN_RISE, _CONFIDENCE_FALL, _FLAGGED_RISE = 0.1, 0.05, 0.1
_MIX_SHIFT, _ACCURACY_FALL = 0.2, 0.08


def profile(verdicts: Sequence[Verdict | TextError], classes: Sequence[str]) -> Profile | None:
    """The measures of these verdicts. None if there is no verdict among them."""
    predicted = [verdict for verdict in verdicts if isinstance(verdict, Verdict)]
    if not predicted:
        return None
    words, labels = sum(v.words for v in predicted), Counter(v.label for v in predicted)
    return Profile(
        words=words / len(predicted),
        unknown_share=sum(v.unknown_words for v in predicted) / words,
        confidence=sum(v.probabilities.max() for v in predicted) / len(predicted),
        class_mix={name: labels[name] / len(predicted) for name in classes},
        flagged_share=sum(bool(v.doubts) for v in predicted) / len(predicted),
    )


def _measures(trained: Profile, seen: Profile) -> list[Measure]:
    def share(name: str, before: float, now: float, moved: bool) -> Measure:
        return name, f"{before:.0%}", f"{now:.0%}", bool(moved)

    ratio = max(seen.words / trained.words, trained.words / seen.words)
    rows = [("words per text", f"{trained.words:.1f}", f"{seen.words:.1f}", ratio > _LENGTH_RATIO)]
    before, now = trained.unknown_share, seen.unknown_share
    rows.append(share("unknown words and names", before, now, now - before > _UNKNOWN_RISE))
    before, now = trained.confidence, seen.confidence
    rows.append(share("mean confidence", before, now, before - now > _CONFIDENCE_FALL))
    if trained.flagged_share is not None and seen.flagged_share is not None:
        before, now = trained.flagged_share, seen.flagged_share
        rows.append(share("flagged for review", before, now, now - before > _FLAGGED_RISE))
    for name, before in trained.class_mix.items():
        now = seen.class_mix[name]
        rows.append(share(f"predicted {name}", before, now, abs(now - before) > _MIX_SHIFT))
    return rows


def _accuracy(card: Card, correct: Sequence[bool]) -> list[Measure]:
    """It has drifted if it is well under the card's, and by more than chance explains."""
    scores = [score for score in card.scores if score.split == "dev"] or card.scores
    if not scores or not correct:
        return []
    before = sum(s.accuracy * s.rows for s in scores) / sum(s.rows for s in scores)
    now, highest = sum(correct) / len(correct), share_interval(sum(correct), len(correct))[1]
    moved = before - now > _ACCURACY_FALL and highest < before
    return [(ACCURACY, f"{before:.0%}", f"{now:.0%}", moved)]


def drift_table(
    card: Card,
    classes: Sequence[str],
    verdicts: Sequence[Verdict | TextError],
    labels: Iterable[str] | None = None,
) -> pd.DataFrame | None:
    """Some texts beside the model's own data. None if the card or the texts give no measure.

    Args:
        card: The model's card.
        classes: The model's classes.
        verdicts: Its verdict on each text.
        labels: Each text's true class. Anything else counts as no label.
    """
    pairs = () if labels is None else zip(verdicts, labels, strict=True)
    correct = [
        v.label == label for v, label in pairs if isinstance(v, Verdict) and label in classes
    ]
    rows, seen = _accuracy(card, correct), profile(verdicts, classes)
    rows += _measures(card.profile, seen) if card.profile and seen else []
    return pd.DataFrame(rows, columns=_COLUMNS) if rows else None


def describe_drift(table: pd.DataFrame | None) -> str:
    """What a table of drift shows, and what it cannot."""
    if table is None:
        return "The model's card has nothing to compare these texts with."
    if moved := ", ".join(table["measure"][table["drifted"]]):
        return f"These texts differ from the model's data in: {moved}."
    if ACCURACY in list(table["measure"]):
        return "No measure has drifted from the model's data."
    return (
        "No measure has drifted, but without labels that does not show that the verdicts are "
        "right. To find out, decide a random sample in the review queue."
    )
