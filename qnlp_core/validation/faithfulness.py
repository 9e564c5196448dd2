"""Do the attributions predict what the model does when the user's sentences are edited?"""

from collections.abc import Sequence
from typing import Any

from qnlp_core.explain.interventions import Deletion, PolarityReversal
from qnlp_core.explain.reading import TextReading, exact_reading
from qnlp_core.explain.responses import respond_each
from qnlp_core.progress import Progress, quiet

SENTENCES = 100
_MOST_CHUNKS = 32  # each chunk's edit reads the whole text again, so long texts would dominate


def faithfulness(
    readings: Sequence[TextReading], progress: Progress = quiet
) -> list[dict[str, Any]]:
    """For each kind of edit, DC and PR, beside what the same attributions give when shuffled."""
    short = [reading for reading in readings if len(reading.sentence.chunks) <= _MOST_CHUNKS]
    chosen = [exact_reading(reading.model, reading.sentence) for reading in short[:SENTENCES]]
    families, rows = (Deletion(), PolarityReversal()), []
    for done, family in enumerate(families, 1):
        responses = respond_each(family, chosen)
        real, shuffled = responses.metrics(), responses.metrics(responses.shuffled())
        rows.append(
            {
                "edit": family.name.replace("_", " "),
                "sentences": len({case.sentence for case in responses.cases}),
                "edits": len(responses.cases),
                "dc": real.dc,
                "dc_shuffled": shuffled.dc,
                "pr": real.pr,
                "pr_shuffled": shuffled.pr,
            }
        )
        progress("Testing the explanations", done, len(families))
    return rows
