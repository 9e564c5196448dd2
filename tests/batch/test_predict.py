import io
import json
import os
import signal
import subprocess
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from distributed import Client, LocalCluster

from qnlp_core.audit.decisions import Decision, Item
from qnlp_core.batch import cluster as clusters
from qnlp_core.batch.rows import row_job
from qnlp_core.batch.screening import Filter, SortOrder, screen
from qnlp_core.batch.stream import Prediction
from qnlp_core.errors import LensError
from qnlp_core.files.table import Table
from tests.samples import QNLP, made_up, wait_until, write_csv


def test_every_row_comes_back_in_order_with_its_own_columns(qnlp, tmp_path):
    file = tmp_path / "in.csv"
    file.write_text(
        "id,text,error\n007,Sales rose.,a\n2,,b\n3,=1+1 profit fell,c\n4,Costs,fell,d\n"
    )
    found = pd.read_csv(io.StringIO(qnlp("predict", file).stdout), dtype=str, keep_default_na=False)
    assert list(found.columns[:9]) == [
        "id",
        "text",
        "error_2",
        "predicted",
        "p_negative",
        "p_neutral",
        "p_positive",
        "needs_review",
        "error",
    ]
    assert list(found["id"]) == ["007", "2", "3", "4"]
    assert list(found["predicted"]) == ["positive", "", "negative", ""]
    assert found["text"][2] == "'=1+1 profit fell"
    assert ("empty" in found["error"][1], "4 cells" in found["error"][3]) == (True, True)


def test_the_input_is_never_overwritten(qnlp, tmp_path):
    file = write_csv(tmp_path / "in.csv", made_up(2))
    before = file.read_bytes()
    assert qnlp("predict", file, "--output", file).returncode == 2
    assert file.read_bytes() == before


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    file = write_csv(tmp_path_factory.mktemp("large") / "in.csv", made_up(9000))
    return file, b"".join(
        piece for _, piece in Prediction(row_job(Table(file)), workers=1).pieces()
    )


def test_a_killed_run_on_all_cores_resumes_to_the_same_file(large, tmp_path):
    output, mark = tmp_path / "out.csv", tmp_path / "out.csv.partial.json"
    with subprocess.Popen(
        [*QNLP, "predict", large[0], "--output", output, "--workers", "2"],
        stderr=subprocess.DEVNULL,
    ) as run:
        wait_until(mark.exists, seconds=400)
        run.kill()
    assert not output.exists()
    saved, seen = json.loads(mark.read_text())["rows"], []
    Prediction(row_job(Table(large[0])), workers=1).write(
        output, lambda task, done, total: seen.append(done)
    )
    assert seen[0] == saved + 1000
    assert output.read_bytes() == large[1]
    # A kill in the middle of writing the mark leaves its hidden draft, which nothing can prevent.
    assert set(tmp_path.iterdir()) - set(tmp_path.glob(".draft-*")) == {output}


def test_a_cluster_that_loses_a_worker_gives_the_same_file(large, tmp_path):
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        victims = list(client.run(os.getpid).values())[:1]

        def kill_one(task, done, total):
            while victims:
                os.kill(victims.pop(), signal.SIGKILL)

        Prediction(row_job(Table(large[0])), scheduler=cluster.scheduler_address).write(
            tmp_path / "out.csv", kill_one
        )
    assert not victims
    assert (tmp_path / "out.csv").read_bytes() == large[1]


class Killed(Exception):
    pass


def kill(*arguments):
    raise Killed


def test_a_run_never_resumes_from_the_rows_of_another(tmp_path, monkeypatch):
    first, second = (
        Prediction(row_job(Table(write_csv(tmp_path / name, [(text, "")] * 1001))), workers=1)
        for name, text in (("a.csv", "Sales rose."), ("b.csv", "Orders fell in the last quarter."))
    )
    output = tmp_path / "out.csv"
    with pytest.raises(Killed):
        first.write(output, kill)
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr("qnlp_core.batch.stream.write_text", kill)  # the disk fills before its mark
        second.write(output)
    first.write(output)
    assert list(pd.read_csv(output)["text"]) == ["Sales rose."] * 1001


def test_a_private_output_stays_private_and_the_reading_is_stated(qnlp, tmp_path):
    output = tmp_path / "out.csv"
    output.touch(0o600)
    (file := tmp_path / "in.csv").write_bytes("May\nid;text\n1;Łódź fell\n".encode("cp1250"))
    run = qnlp("predict", file, "--output", output, "--encoding", "windows-1250")
    assert output.stat().st_mode & 0o777 == 0o600
    assert "1,Łódź fell," in output.read_text("utf-8")
    assert (
        "Read 1 row of in.csv: header in row 2, text column 'text', separator semicolon, "
        "encoding windows-1250. Not read: 1 row above the header." in run.stderr
    )


@pytest.mark.parametrize("closes", [False, True])
def test_a_cluster_with_no_workers_or_one_that_closes_says_so(closes, monkeypatch):
    monkeypatch.setattr(clusters, "WORKER_WAIT_SECONDS", 30 if closes else 0.2)
    monkeypatch.setattr(clusters, "WAIT_SECONDS", 3)
    with (
        LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as local,
        clusters.cluster(local.scheduler_address) as (submit, _),
    ):
        result = submit(len, [1])
        if closes:
            local.close()
        with pytest.raises(LensError, match="has closed" if closes else "no workers"):
            result()
        if closes:
            with pytest.raises(LensError, match="has closed"):
                submit(len, [2])()


def test_a_screening_is_filtered_queued_and_compared(lens):
    data = (
        b"text,label\nSales rose.,negative\nCosts fell.,positive\nUmsatz ist "
        b"gesunken,neutral\n?,neutral\n"
    )
    found = screen(Table(Path("a.csv"), data), lens.model)
    assert list(found.rows(Filter(disagreeing=True, classes=["positive"])).index) == [0]
    assert list(found.rows(Filter(search="COSTS", column="text")).index) == [1]
    decided = {Item("Umsatz ist gesunken"): Decision("negative", "A", "2027-01-02", "German")}
    assert list(replace(found, decisions=decided).reviewed["decided"]) == ["", "", "negative", ""]
    assert found.drift.set_index("measure")["drifted"]["words per text"]


def test_rows_sort_by_number_or_by_text_with_empty_cells_last(lens):
    found = screen(Table(Path("a.csv"), b"n,text\n10,b rose\n,C rose\n9,a rose\n"), lens.model)
    assert list(found.rows(Filter(), SortOrder("n")).index) == [2, 0, 1]
    assert list(found.rows(Filter(), SortOrder("text", descending=True)).index) == [1, 0, 2]
    assert all(len(found.rows(Filter(), SortOrder(name))) == 3 for name in found.reviewed)
