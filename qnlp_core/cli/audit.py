"""`qnlp verify` and `qnlp log`."""

import sys
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from qnlp_core.cli.reading import read_sentence
from qnlp_core.cli.terminal import Model, Text, show, tell
from qnlp_core.errors import OptionError, RecordError

if TYPE_CHECKING:
    from qnlp_core.audit.log import AuditLog

log = typer.Typer(help="The log of reviewers' decisions.", no_args_is_help=True)
LogFile = Annotated[Path | None, Option("--log", help="Another log than your own.")]


def verify(
    file: Annotated[Path, Argument(help="Records as JSON, a log export, or a report.")],
    model: Annotated[
        str | None, Option(help="The bundle that made it, if not shipped or kept.")
    ] = None,
) -> None:
    """Compute a record or report again. Exits with 0 only if all of it matches."""
    from qnlp_core.audit import verify as verification
    from qnlp_core.audit.records import read_stored

    stored = read_stored(file)
    outcome = verification.verify(stored, model)
    for line in [*outcome.differences, *(f"Note. {note}" for note in outcome.notes)]:
        show(line)
    show(outcome.conclusion())
    if outcome.differences:
        raise typer.Exit(1)


def export_model(
    model: Annotated[str, Argument(help="A shipped model's name, or a bundle's folder.")],
    output: Annotated[Path, Option(help="The folder for the copy.")],
    parser: Annotated[
        str | None,
        Option(help="Put in this shipped parser, such as open. The copy is then a new model."),
    ] = None,
) -> None:
    """Copy a model with all that it needs, to archive it or hand it on. Prints its hash."""
    from qnlp_core.models.bundle import check_destination, open_bundle, shipped_parsers

    bundle, parsers = open_bundle(model), shipped_parsers()
    bundle.check()
    check_destination(output)
    if output.exists() and output.samefile(bundle.folder):
        raise OptionError("The copy would overwrite the model. Choose another folder.")
    if parser is None:
        bundle.copy_to(output)
    elif parser in parsers:
        bundle.copy_with_parser(output, parsers[parser])
    else:
        raise OptionError(f"There is no parser {parser!r}. Choose from: {', '.join(parsers)}.")
    show(open_bundle(output).manifest.sha256)
    tell(f"Wrote {output}. Use it with --model.")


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
    reason: Annotated[str, Option(help="Why; needed for an override.")] = "",
    model: Model = "default",
    path: LogFile = None,
) -> None:
    """Accept or override the verdict on a text, and print the new entry's hash."""
    text = read_sentence(text)

    import qnlp_core
    from qnlp_core.audit.log import AuditLog

    lens = qnlp_core.load(model)
    record = lens.explain(text)
    entry = AuditLog(path).append(
        record, lens.model.bundle, reviewer, label or record.label, reason
    )
    show(entry.hash)


@log.command("list")
def list_entries(
    search: Annotated[str, Option(help="Only entries that hold this text.")] = "",
    limit: Annotated[int, Option(min=1)] = 50,
    path: LogFile = None,
) -> None:
    """Show the latest decisions."""
    for entry in islice(_existing(path).entries(search, newest_first=True), limit):
        fields = (
            entry.time,
            entry.reviewer,
            f"{entry.predicted} -> {entry.decided}",
            entry.text,
            entry.reason,
        )
        show("\t".join([str(entry.id), *(" ".join(field.split()) for field in fields)]))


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
    check = _existing(path).verify(noted and noted.strip().lower())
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
    path: LogFile = None,
) -> None:
    """Export the log."""
    from qnlp_core.audit.export import export_pieces
    from qnlp_core.files.atomic import replacing

    source = _existing(path)
    pieces = export_pieces(source, kind)
    if output is None:
        sys.stdout.buffer.writelines(pieces)
        return
    if output.exists() and output.samefile(source.path):
        raise RecordError("The export would overwrite the log. Choose another file.")
    with replacing(output) as draft, draft.open("wb") as file:
        file.writelines(pieces)
    tell(f"Wrote {output}.")
