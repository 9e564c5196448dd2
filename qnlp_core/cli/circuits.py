"""`qnlp circuits`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from qnlp_core.backends.devices import DEVICES, HOSTED, title
from qnlp_core.backends.options import NEXUS, Sampling
from qnlp_core.cli.explain import Shots
from qnlp_core.cli.reading import read_text
from qnlp_core.cli.terminal import Model, Text, tell

_MACHINES = ", ".join([*map(title, DEVICES), *HOSTED.values()])


def circuits(
    text: Text,
    model: Model = "default",
    device: Annotated[str, Option(help=f"One of {_MACHINES}.")] = DEVICES[0],
    kind: Annotated[
        str | None, Option("--format", help="qasm (the default), qir or json. Helios takes qir.")
    ] = None,
    shots: Shots = 1000,
    output: Annotated[
        Path | None, Option(help="A folder for the programs and their index.")
    ] = None,
) -> None:
    """Compile and pack a text's circuits for a device, and say what they cost."""
    Sampling(NEXUS[0], shots)  # refuses more shots than a device takes
    text = read_text(text, model)

    import qnlp_core
    from qnlp_core.backends.export import export_programs
    from qnlp_core.files.atomic import write_text

    lens = qnlp_core.load(model)
    readings = [reading.chunked for reading in lens.read_all(lens.sentences(text))]
    exported = export_programs([(r.subject, r.texts) for r in readings], shots, device, kind)
    for line in exported.summary():
        tell(line)
    if output is None:
        print(exported.joined())
        return
    for name, content in exported.files().items():
        write_text(output / name, content)
    tell(f"Wrote {len(exported.programs)} program(s) and index.json to {output}.")
