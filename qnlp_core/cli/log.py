"""`qnlp log`."""

import sys
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from qnlp_core.cli.reading import read_sentence
from qnlp_core.cli.terminal import Model, Text, show, tell
from qnlp_core.errors import RecordError

if TYPE_CHECKING:
    from qnlp_core.audit.log import AuditLog

log = typer.Typer(help="The log of reviewers' decisions.", no_args_is_help=True)
LogFile = Annotated[Path | None, Option("--log", help="Another log than your own.")]
Search = Annotated[str, Option(help="Only entries that hold this text, name or date.")]
EntryId = Annotated[int, Argument(help="The entry's id, from qnlp log list.")]
SecondReviewer = Annotated[str, Option(help="Anyone but the person who decided.")]


def _existing(path: Path | None) -> "AuditLog":
    from qnlp_core.audit.log import AuditLog

    found = AuditLog(path)
    if not found.path.is_file():
        raise RecordError(f"There is no log at {found.path}: no decision has been saved there.")
    return found


@log.command()
def add(
    text: Text,
    reviewer: Annotated[str, Option(help="Who decided.")],
    label: Annotated[str | None, Option(help="Override the verdict with this class.")] = None,
    reason: Annotated[
        str, Option(help="Why; needed for an override, and to replace a decision.")
    ] = "",
    about: Annotated[str | None, Option(help="The name that the verdict is for.")] = None,
    model: Model = "default",
    path: LogFile = None,
) -> None:
    """Accept or override the verdict on a text, and print the entry's hash."""
    text = read_sentence(text)

    import qnlp_core
    from qnlp_core.audit.log import AuditLog

    lens = qnlp_core.load(model)
    record = lens.explain(text, about=about)
    decided = label or record.label
    show(AuditLog(path).append(record, lens.model.bundle, reviewer, decided, reason).hash)


@log.command()
def approve(
    entry: EntryId,
    reviewer: SecondReviewer,
    reason: Annotated[str, Option(help="A comment.")] = "",
    path: LogFile = None,
) -> None:
    """Approve a decision as its second reviewer, and print the new entry's hash."""
    show(_existing(path).countersign(entry, reviewer, True, reason).hash)


@log.command()
def dispute(
    entry: EntryId,
    reviewer: SecondReviewer,
    reason: Annotated[str, Option(help="What is wrong with the decision.")],
    path: LogFile = None,
) -> None:
    """Dispute a decision, which sends its row back to the queue, and print the new entry's hash."""
    show(_existing(path).countersign(entry, reviewer, False, reason).hash)


@log.command("list")
def list_entries(
    search: Search = "", limit: Annotated[int, Option(min=1)] = 50, path: LogFile = None
) -> None:
    """Show the latest entries."""
    from qnlp_core.audit.entries import DECISION

    for entry in islice(_existing(path).entries(search, newest_first=True), limit):
        action = f"{entry.predicted} -> {entry.decided}"
        if entry.kind != DECISION:
            action = f"{entry.kind} of {entry.refers_to}"
        elif entry.about:
            action += f" for {entry.about}"
        fields = entry.id, entry.time, entry.reviewer, action, entry.text, entry.reason
        show("\t".join(" ".join(str(field).split()) for field in fields))


@log.command()
def head(path: LogFile = None) -> None:
    """Print the last entry's hash. Kept elsewhere, it later shows whether the tail was cut."""
    show(_existing(path).head())


@log.command("verify")
def verify_log(
    noted: Annotated[str | None, Option("--head", help="A hash from qnlp log head.")] = None,
    path: LogFile = None,
) -> None:
    """Find edited, removed or reordered entries."""
    check = _existing(path).verify(noted)
    for problem in check.problems:
        show(problem)
    if check.problems:
        raise typer.Exit(1)
    show(f"The log is intact: {check.entries} entries, head {check.head}")


@log.command()
def export(
    kind: Annotated[
        str, Option("--format", help="jsonl, csv, or overrides for qnlp train.")
    ] = "jsonl",
    output: Annotated[Path | None, Option(help="A file to write.")] = None,
    search: Search = "",
    path: LogFile = None,
) -> None:
    """Export the log."""
    from qnlp_core.audit.export import export_pieces
    from qnlp_core.files.atomic import replacing

    source = _existing(path)
    pieces = export_pieces(source, kind, search)
    if output is None:
        sys.stdout.buffer.writelines(pieces)
        return
    if output.exists() and output.samefile(source.path):
        raise RecordError("The export would overwrite the log. Choose another file.")
    with replacing(output) as draft, draft.open("wb") as file:
        file.writelines(pieces)
    tell(f"Wrote {output}.")
