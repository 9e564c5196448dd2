"""How a set of texts differs from the data that a model was made on."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from qnlp_core.errors import TextError
from qnlp_core.models.card import Profile
from qnlp_core.models.results import Verdict

# Rules of thumb for a change that is worth a look.
_LENGTH_RATIO, _UNKNOWN_RISE, _CONFIDENCE_FALL, _MIX_SHIFT = 1.75, 0.1, 0.08, 0.2


def profile(verdicts: Sequence[Verdict | TextError], classes: Sequence[str]) -> Profile | None:
    judged = [verdict for verdict in verdicts if isinstance(verdict, Verdict)]
    if not judged:
        return None
    words, labels = sum(v.words for v in judged), Counter(v.label for v in judged)
    return Profile(
        words=words / len(judged),
        unknown_share=sum(v.unknown_words for v in judged) / words,
        confidence=sum(v.probabilities.max() for v in judged) / len(judged),
        class_mix={name: labels[name] / len(judged) for name in classes},
        flagged_share=sum(bool(v.doubts) for v in judged) / len(judged),
    )


def drift(trained: Profile, seen: Profile) -> pd.DataFrame:
    ratio = max(seen.words / trained.words, trained.words / seen.words)
    rows = [("words per text", f"{trained.words:.1f}", f"{seen.words:.1f}", ratio > _LENGTH_RATIO)]
    unknown, confidence = (
        (trained.unknown_share, seen.unknown_share),
        (trained.confidence, seen.confidence),
    )
    shares = [
        ("unknown words and names", *unknown, unknown[1] - unknown[0] > _UNKNOWN_RISE),
        ("mean confidence", *confidence, confidence[0] - confidence[1] > _CONFIDENCE_FALL),
    ]
    for name, share in trained.class_mix.items():
        now = seen.class_mix[name]
        shares.append((f"judged {name}", share, now, abs(now - share) > _MIX_SHIFT))
    rows += [(name, f"{before:.0%}", f"{now:.0%}", moved) for name, before, now, moved in shares]
    return pd.DataFrame(rows, columns=["measure", "training data", "these texts", "drifted"])
