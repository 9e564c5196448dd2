import shutil
import subprocess
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qnlp_core.files.export import csv_bytes, for_excel, frame_csv, frame_xlsx
from qnlp_core.files.table import Table
from qnlp_core.models.results import result_columns

FORMULAS = ["=1+1", " @SUM(A1)", "-2+3", "+A1", "- Sales fell", "'=1", '=HYPERLINK("x","y")']
TEXTS = [*FORMULAS, "Müller lost €5, «again»", "two\nlines"]


def frame(texts):
    results = dict.fromkeys(result_columns(["negative", "neutral", "positive"]), 0.25)
    return pd.DataFrame({"text": texts, **results})


def read_back(name, data):
    return [row.cells[0] for row in Table(Path(name), data)]


def test_formulas_are_disarmed_and_amounts_are_not():
    assert csv_bytes([FORMULAS[:3]]) == b"'=1+1,' @SUM(A1),'-2+3\r\n"
    amounts = ["-4.5", "-$5.20", "-.5", "+3%", "-€7", "-1 200 €", "-1e-3", "-"]
    assert csv_bytes([amounts]).decode() == ",".join(amounts) + "\r\n"


@given(st.lists(st.text("'=-+@ \t\r\n\",;|5.aü\x01"), min_size=1, max_size=8))
def test_our_own_files_read_back_the_same(texts):
    assert read_back("a.csv", for_excel(frame_csv(frame(texts)))) == texts
    assert read_back("a.xlsx", frame_xlsx(frame(texts))) == texts


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice Calc")
def test_the_exports_survive_libreoffice_with_no_formula_run(tmp_path):
    (tmp_path / "from_csv.csv").write_bytes(for_excel(frame_csv(frame(TEXTS))))
    (tmp_path / "from_xlsx.xlsx").write_bytes(frame_xlsx(frame(TEXTS)))
    (tmp_path / "unsafe.csv").write_text("=1+1\n")
    live = openpyxl.Workbook()
    for row in [["text"], ['="Sales "&"rose"'], ['=""'], ["Costs fell"]]:
        live.active.append(row)
    live.save(tmp_path / "live.xlsx")

    def convert(kind, folder, *files):
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", kind, "--outdir", folder]
        subprocess.run([*command, *files], cwd=tmp_path, check=True, timeout=300)

    # With no window, LibreOffice must be told the encoding: 76 is UTF-8.
    convert("xlsx", "saved", "--infilter=CSV:44,34,76", "from_csv.csv", "unsafe.csv")
    convert("xlsx", "saved", "from_xlsx.xlsx", "live.xlsx")
    assert openpyxl.load_workbook(tmp_path / "saved" / "unsafe.xlsx").active["A1"].data_type == "f"
    for name in ("from_csv", "from_xlsx"):
        sheet = openpyxl.load_workbook(tmp_path / "saved" / f"{name}.xlsx").active
        assert {cell.data_type for cell in sheet["A"]} == {"s"}
        assert (sheet["A1"].value, sheet["C2"].value) == ("text", 0.25)
    for name, texts in (("from_xlsx", TEXTS), ("live", ["Sales rose", "Costs fell"])):
        assert read_back("a.xlsx", (tmp_path / "saved" / f"{name}.xlsx").read_bytes()) == texts
    convert("csv:Text - txt - csv (StarCalc):44,34,76", "again", "saved/from_csv.xlsx")
    assert read_back("a.csv", (tmp_path / "again" / "from_csv.csv").read_bytes()) == TEXTS
