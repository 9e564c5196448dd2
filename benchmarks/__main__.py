"""Run the benchmarks and print their table. Every library keeps its default of a thread a core."""

import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated

import pandas as pd
import typer

from qnlp_core.studies.tables import as_markdown

PARTS = ("batch", "explanations", "circuits", "commands", "pages", "crowd", "kernels", "scale")


def main(
    data: Annotated[Path, typer.Argument(help="The folder of the data files.")],
    only: Annotated[list[str] | None, typer.Option(help=f"Any of: {', '.join(PARTS)}.")] = None,
) -> None:
    rows = []
    for part in only or PARTS:
        for row in import_module(f"benchmarks.{part}").run(data):
            print(*row, sep=" | ", file=sys.stderr)
            rows.append(row)
    print(as_markdown({"Speed": pd.DataFrame(rows)}))


if __name__ == "__main__":
    typer.run(main)
