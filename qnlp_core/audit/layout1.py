"""The parts of a report of 0.1.0 that cannot be rendered again: Plotly's script and its charts."""

import hashlib
import json
import re
from typing import Any

from plotly.offline import get_plotlyjs

from qnlp_core.audit.comparison import CheckResult
from qnlp_core.audit.pages import Page

_PINNED_PLOTLY = "4b29097454a18212a93c807946f475714bbc18c54cada8ae062589156330013f"  # in 0.1.0
_LIBRARY = re.compile(r"<script>(.*?)</script>", re.DOTALL)
_CHART = re.compile(
    r"""<figure>(<div(?:\ style="[\w:;%\ ]*")?>\s*
    <div\ id="(?P<id>[\w-]+)"\ class="plotly-graph-div"\ style="[\w:;%\ ]*"></div>\s*
    <script(?:\ type="text/javascript")?>\s*window\.PLOTLYENV=window\.PLOTLYENV\ \|\|\ \{\};\s*
    if\ \(document\.getElementById\("(?P=id)"\)\)\ \{\s*Plotly\.newPlot\((?P<data>[^<]*)\)\s*\};\s*
    </script>\s*</div>)<figcaption>""",
    re.VERBOSE,
)


def _is_data(arguments: str) -> bool:
    """Whether a chart's arguments are JSON, and so run no code."""
    try:
        json.loads(f"[{arguments}]")
    except (ValueError, RecursionError):
        return False
    return True


def charts_of(page: Page) -> tuple[dict[str, Any], CheckResult]:
    """What the template needs from the page itself, and notes on what that leaves unchecked."""
    library = found[1] if (found := _LIBRARY.search(page.text)) else ""
    charts = [chart[1] for chart in _CHART.finditer(page.text) if _is_data(chart["data"])]
    notes = ["It is a report of 0.1.0: its text and tables are checked, but not its charts."]
    script = library.replace("\r\n", "\n")
    checksum = hashlib.sha256(script.encode(errors="replace")).hexdigest()
    if checksum != _PINNED_PLOTLY and script != get_plotlyjs():
        notes.append(
            "Its script is no Plotly that is known here, and could change what the page shows. "
            "Read it with scripts turned off."
        )
    return {"plotly": library, "charts": charts}, CheckResult(notes=notes)
