"""A loopback stand-in for Nexus, with the routes and shapes that qnexus 0.51 uses."""

import json
import re
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlparse

from pytket import Circuit
from pytket.backends.backendresult import BackendResult
from pytket.extensions.quantinuum import QuantinuumBackend
from pytket.utils.outcomearray import OutcomeArray

TOKEN = "refresh-token-that-must-stay-secret"
NOW = "2027-01-01T00:00:00+00:00"
STAMPS = {"timestamps": {"created": NOW, "modified": NOW}}
PROJECT = {
    "id": str(uuid.uuid4()),
    "attributes": {"name": "p", "contents_modified": NOW, "archived": False, **STAMPS},
}
IN_PROJECT = {"project": {"data": {"id": PROJECT["id"]}}}
DEVICE = {"nodes": [], "edges": [], "n_nodes": 56, "fully_connected": True}
SNAPSHOT = {
    "name": "H2",
    "device_name": "H2-1",
    "version": "1",
    "device": DEVICE,
    "gate_set": [],
    "n_cl_reg": 4000,
    "supports_fast_feedforward": True,
    "supports_reset": True,
    "supports_midcircuit_measurement": True,
    "misc": {},
}


class Nexus(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.reset()

    def reset(self):
        self.circuits, self.jobs, self.status, self.fault = {}, {}, "COMPLETED", None

    def job(self, key):
        sent, status = self.jobs[key], {"status": self.status, "message": "from the mock"}
        items = [
            item | {"status": status, "result_type": "PYTKET", "result_id": item["program_id"]}
            for item in sent["definition"]["items"]
        ]
        programs = [{"id": item["program_id"], "type": "circuit"} for item in items]
        attributes = (
            sent | STAMPS | {"status": status, "definition": sent["definition"] | {"items": items}}
        )
        return {
            "id": key,
            "attributes": attributes,
            "relationships": IN_PROJECT | {"programs": {"data": programs}},
        }

    def result(self, key):
        items = (item for job in self.jobs.values() for item in job["definition"]["items"])
        shots = next(item["n_shots"] for item in items if item["program_id"] == key) // (
            1 + (self.fault == "partial")
        )
        circuit = Circuit.from_dict(self.circuits[key])
        bits = circuit.bits[::-1]  # the service promises no order
        readouts = QuantinuumBackend("H2-1LE").run_circuit(circuit, shots, seed=1).get_shots(bits)
        attributes = BackendResult(
            c_bits=bits, shots=OutcomeArray.from_readouts(readouts)
        ).to_dict()
        data = {
            "attributes": attributes,
            "relationships": {"program": {"data": {"id": key, "type": "circuit"}}},
        }
        return {"data": data, "included": [{"type": "backend_snapshot", "attributes": SNAPSHOT}]}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def reply(self, code, body):
        content = json.dumps(body).encode()
        self.send_response(code)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Set-Cookie", "myqos_id=access-token-that-must-stay-secret; Path=/")
        self.end_headers()
        self.wfile.write(content)

    def do_POST(self):
        nexus, path, key = self.server, urlparse(self.path).path, str(uuid.uuid4())
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        if TOKEN not in self.headers.get("Cookie", ""):
            self.reply(401, {})
        elif path == "/auth/tokens/refresh":
            self.reply(200, {})
        elif path == "/api/projects/v1beta2":
            self.reply(201, {"data": PROJECT})
        elif path == "/api/circuits/v1beta2":
            nexus.circuits[key] = body["data"]["attributes"]
            self.reply(201, {"data": {"id": key, "attributes": {"name": "c", **STAMPS}}})
        elif path.endswith("/rpc/cancel"):
            nexus.status = "CANCELLED"
            self.reply(202, {})
        elif nexus.fault == "quota":
            self.reply(402, {"message": f"quota exceeded for {self.headers['Cookie']}"})
        else:
            nexus.jobs[key] = body["data"]["attributes"]
            if nexus.fault != "lost reply":
                self.reply(202, {"data": nexus.job(key)})

    def do_GET(self):
        nexus, address = self.server, urlparse(self.path)
        kind, key, rest = re.fullmatch(r"/api/(\w+)/v1beta\d/?([^/]*)(.*)", address.path).groups()
        query = parse_qs(address.query)
        if kind == "projects":
            self.reply(200, {"count": 0})
        elif kind == "circuits":
            data = {"id": key, "attributes": {"name": "c", **STAMPS}, "relationships": IN_PROJECT}
            self.reply(200, {"data": data, "included": [PROJECT]})
        elif kind == "results":
            self.reply(200, nexus.result(key))
        elif not key:
            names = [name for values in query.values() for name in values]
            found = [nexus.job(k) for k, job in nexus.jobs.items() if job["name"] in names]
            self.reply(
                200,
                {"data": found if query["page[number]"] == ["0"] else [], "included": [PROJECT]},
            )
        else:
            job = nexus.job(key)
            self.reply(
                200, job["attributes"]["status"] if rest else {"data": job, "included": [PROJECT]}
            )
