"""`qnlp verify` and `qnlp export-model`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from qnlp_core.cli.terminal import show, tell
from qnlp_core.errors import OptionError


def verify(
    file: Annotated[Path, Argument(help="Records as JSON, a log export, or a report.")],
    model: Annotated[
        str | None, Option(help="The bundle that made it, if not shipped or kept.")
    ] = None,
    log_file: Annotated[
        Path | None, Option("--log", help="The log that must hold the file's decisions.")
    ] = None,
    noted: Annotated[
        str | None, Option("--head", help="A hash from qnlp log head that an export must reach.")
    ] = None,
) -> None:
    """Compute records, a report or a log export again. Exits with 1 if anything differs."""
    from qnlp_core import verification
    from qnlp_core.audit.records import read_stored
    from qnlp_core.audit.sources import Sources

    outcome = verification.verify(read_stored(file), Sources(model, log_file, noted))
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
