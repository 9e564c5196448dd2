"""`qnlp explain`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from qnlp_core.backends.options import EXACT, FREE, NEXUS, Sampling, Spending
from qnlp_core.backends.spending import NotAgreed
from qnlp_core.cli.answer import show_answer
from qnlp_core.cli.reading import read_passages, read_text
from qnlp_core.cli.terminal import AsJson, Model, progress_bar, show, tell
from qnlp_core.errors import OptionError

Shots = Annotated[int, Option(help="Shots for each chunk in each of the three bases.")]
MaxHqc = Annotated[
    float | None, Option(help="The most that a paid run may cost, over all its jobs.")
]
Yes = Annotated[bool, Option("--yes", help="Agree to any cost within --max-hqc.")]
Timeout = Annotated[float, Option(min=0, help="Seconds to wait for a Nexus job.")]


def spending_for(
    max_hqc: float | None, yes: bool, timeout: float, note: dict[str, Any]
) -> Spending:
    def confirm(cost: float, programs: int) -> bool:
        tell(f"This job has {programs} program(s) and costs {cost:,.2f} HQC.")
        if not yes and not sys.stdin.isatty():
            raise NotAgreed("Not submitted: there is no terminal to confirm on. Add --yes.")
        return yes or typer.confirm("Submit it?", err=True)

    return Spending(max_hqc, confirm, timeout, note, notify=tell)


def run_explain(
    note: dict[str, Any], spending: Spending, as_json: bool, report: Path | None = None
) -> None:
    """`note` is what a saved job needs to run again: text or file, model, and the options."""
    import qnlp_core

    records: list[Any] = []
    unread = note.get("file") and "sentences" not in note
    passages = read_passages(Path(note["file"]), note.get("about")) if unread else []
    if passages:  # a saved job holds them, because the file may change before it is collected
        note = note | {"sentences": [passage.text for passage in passages]}
    lens = qnlp_core.load(note["model"])
    with progress_bar() as bar:
        for record in lens.explain_again(note, spending, bar):
            if passages and not as_json:
                _, page, start, end, *_ = passages[len(records)]
                show(f"Page {page}, characters {start} to {end}:")
            records.append(record)
            print(record.to_json()) if as_json else show_answer(record)
    if not as_json:
        tell(f"Model {lens.name}. {lens.card.terms}")
    if report:
        from qnlp_core.audit.decisions import Item
        from qnlp_core.audit.log import AuditLog
        from qnlp_core.audit.report import report_html
        from qnlp_core.files.atomic import write_text

        standing = (AuditLog().standing(r.model.sha256, Item.of_record(r)) for r in records)
        write_text(report, report_html(records, lens.card, standing))
        tell(f"Wrote {report}.")


def explain(
    text: Annotated[str | None, Argument(help="The text, or - to read standard input.")] = None,
    file: Annotated[
        Path | None, Option(help="A PDF, Word, HTML or text file to explain, in place of a text.")
    ] = None,
    model: Model = "default",
    target: Annotated[str | None, Option(help="The class to explain, if not the verdict.")] = None,
    about: Annotated[str | None, Option(help="Give the verdict for this name in the text.")] = None,
    backend: Annotated[
        str, Option(help=f"Free: {', '.join(FREE)}. Paid: {', '.join(NEXUS)}.")
    ] = EXACT,
    shots: Shots = 1000,
    seed: int = 0,
    noise: Annotated[float, Option(help="A factor on a noisy emulator's error rates.")] = 1.0,
    mitigate: Annotated[bool, Option(help="Correct for readout error.")] = True,
    adaptive: Annotated[
        float | None,
        Option(help="Stop taking shots once the verdict has this confidence, such as 0.99."),
    ] = None,
    max_hqc: MaxHqc = None,
    yes: Yes = False,
    timeout: Timeout = 3600,
    as_json: AsJson = False,
    report: Annotated[Path | None, Option(help="Also write an HTML report here.")] = None,
) -> None:
    """Explain each sentence of a text or a document."""
    from qnlp_core.models.bundle import portable_name

    sampling = Sampling(backend, shots, seed, noise, mitigate, adaptive)
    if (text is None) == (file is None):
        raise OptionError("Give either a text or --file.")
    note = {
        "text": str(file) if text is None else read_text(text, model),
        "file": file and str(file.absolute()),
        "model": portable_name(model),
        "target": target,
        "about": about,
        "sampling": vars(sampling),
    }
    run_explain(note, spending_for(max_hqc, yes, timeout, note), as_json, report)
