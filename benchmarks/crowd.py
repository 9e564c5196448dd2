"""The dashboard's server, with ten people at once."""

import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from benchmarks.browser import free_port, served
from benchmarks.timing import Row, alone, each, held_out_texts

PEOPLE, SENTENCES, WARM_UP = 10, 1000, 200


def _visitor(port: int, texts: Sequence[str]) -> list[float]:
    """A browser's side of the protocol alone, since ten browsers would take the server's cores."""
    with connect(f"ws://127.0.0.1:{port}/_stcore/stream", max_size=None) as socket:
        box = ""

        def explain(text: str) -> None:
            nonlocal box
            request, reply = BackMsg(), ForwardMsg()
            request.rerun_script.query_string = urlencode({"q": text})
            if box:
                request.rerun_script.widget_states.widgets.add(id=box, string_value=text)
            socket.send(request.SerializeToString())
            while reply.WhichOneof("type") != "script_finished":
                reply.ParseFromString(socket.recv(60, decode=False))
                if (field := reply.delta.new_element.text_area).label.startswith("Type a"):
                    box = field.id

        return each(explain, texts).tolist()


def _crowd(port: int, texts: Sequence[str]) -> list[float]:
    with ThreadPoolExecutor(PEOPLE) as pool:
        shares = [texts[at::PEOPLE] for at in range(PEOPLE)]
        return [took for times in pool.map(_visitor, [port] * PEOPLE, shares) for took in times]


def run(data: Path) -> Iterator[Row]:
    texts, port = held_out_texts(data), free_port()
    many = [f"{texts[at % len(texts)]} {at}" for at in range(WARM_UP + SENTENCES)]
    with tempfile.TemporaryDirectory() as home, served(port, QNLP_DATA_DIR=home) as server:
        _crowd(port, many[:WARM_UP])
        before = psutil.Process(server.pid).memory_info().rss / 1e6
        slowest = float(np.quantile(_crowd(port, many[WARM_UP:]), 0.95))
        after = psutil.Process(server.pid).memory_info().rss / 1e6
    yield alone(f"{PEOPLE} people at once with no pause, 95th percentile", slowest)
    work = f"The server's memory, before and after {SENTENCES:,} sentences"
    yield Row(work, f"{before:.0f} MB, {after:.0f} MB")
