"""Write the lists of row hashes in assets/datasets: python scripts/make_row_lists.py DATA"""

from pathlib import Path

import typer

from qnlp_core.datasets.catalogue import DATA_FILES
from qnlp_core.datasets.rows import write_list


def main(data: Path) -> None:
    for data_file in DATA_FILES:
        write_list(data_file, data)


if __name__ == "__main__":
    typer.run(main)
