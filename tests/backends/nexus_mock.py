"""A loopback stand-in for Nexus, with the routes and shapes that qnexus 0.51 uses.

It holds programs to the service's limits, prices them from their own gates, bills what it runs,
gives each program its own state, and lets access tokens expire.
"""

import base64
import json
import re
import tempfile
import threading
import uuid
from contextlib import contextmanager, suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlparse

import pyqir
import qir_qis
import selene_sim
from pytket import Circuit, OpType
from pytket.backends.backendresult import BackendResult
from pytket.extensions.quantinuum import QuantinuumBackend
from pytket.utils.outcomearray import OutcomeArray

TOKEN = "refresh-token-that-must-stay-secret"
QUBITS = {"H2-1": 56, "H2-2": 56, "Helios-1": 98, "H2-1E": 32, "H2-2E": 32, "Helios-1E": 32}
SHOTS_IN_A_PART = 150  # of a result from Helios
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


class TketProgram:
    type, result_type = "circuit", "PYTKET"

    def __init__(self, attributes):
        self.circuit = circuit = Circuit.from_dict(attributes)
        count, self.qubits = circuit.n_gates_of_type, circuit.n_qubits
        spam = self.qubits + count(OpType.Reset) + count(OpType.Measure)
        self.weight = count(OpType.PhasedX) + 10 * count(OpType.ZZPhase) + 5 * spam

    def fits(self, machine):
        return machine.startswith("H2") and QuantinuumBackend("H2-1").valid_circuit(self.circuit)

    def result(self, shots, query):
        return _on_pecos(json.dumps(self.circuit.to_dict()), shots)


@cache
def _on_pecos(circuit_json, shots):
    circuit = Circuit.from_dict(json.loads(circuit_json))
    bits = circuit.bits[::-1]  # the service promises no order
    readouts = QuantinuumBackend("H2-1LE").run_circuit(circuit, shots, seed=1).get_shots(bits)
    return BackendResult(c_bits=bits, shots=OutcomeArray.from_readouts(readouts)).to_dict()


class QirProgram:
    type, result_type = "qir", "QSYS"

    def __init__(self, bitcode):
        self.bitcode = bitcode
        self.qubits = int(qir_qis.get_entry_attributes(bitcode)["required_num_qubits"])
        text = str(pyqir.Module.from_bitcode(pyqir.Context(), bitcode))
        count = re.findall(r"call void @__quantum__qis__(\w+)__body", text).count
        spam = self.qubits + count("reset") + count("mz")
        self.weight = count("rxy") + 10 * count("rzz") + 5 * spam

    def fits(self, machine):
        with suppress(qir_qis.ValidationError):
            qir_qis.validate_qir(self.bitcode)
            return machine.startswith("Helios")
        return False

    def result(self, shots, query):
        assert query["version"] == ["4"]
        first = SHOTS_IN_A_PART * int(query["chunk_number"][0])
        part = on_selene(self.bitcode, self.qubits, shots)[first : first + SHOTS_IN_A_PART]
        metric = ["METRICS:INT:emulator:shot_number", 0]
        tagged = [[*([f"USER:INT:{tag}", value] for tag, value in shot), metric] for shot in part]
        return {"results": tagged} if tagged else None


@cache
def on_selene(bitcode, qubits, shots):
    """Each shot's tagged results, through Helios's own compiler."""
    assert qubits <= 16, "use the hosted emulator, whose programs reuse qubits"
    compiled = selene_sim.BitcodeString(qir_qis.qir_to_qis(bitcode, target="native"))
    with tempfile.TemporaryDirectory() as folder:
        runner = selene_sim.build(compiled, build_dir=Path(folder))
        return [list(shot) for shot in runner.run_shots(selene_sim.Quest(1), qubits, shots)]


def machine_of(job):
    config = job["definition"]["backend_config"]
    return config.get("device_name") or config["system_name"]


class Nexus(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.registering = threading.Event()  # while it is clear, a paid job is held unlisted
        self.reset()

    def reset(self):
        self.programs, self.jobs, self.checks = {}, {}, {}
        self.status = "COMPLETED"  # of every paid job
        self.items = {}  # by a program's place: its own status, and the share of shots it took
        self.markup = 1.0  # the service's price over the formula's
        self.faults = []  # (a pattern for "METHOD path", code, body), each of which is used once
        self.fault = None  # for a paid job: "quota", "lost reply" or "lost request"
        self.checker_status = "COMPLETED"
        self.arrived = threading.Event()
        self.registering.set()
        self.expire_token()

    def expire_token(self):
        self.access_token = f"secret-{uuid.uuid4()}"

    def environment(self, folder):
        """What points qnexus here, and keeps it from the user's own tokens and settings."""
        return {
            "NEXUS_DOMAIN": "127.0.0.1",
            "NEXUS_PORT": str(self.server_port),
            "NEXUS_PROTOCOL": "http",
            "NEXUS_WEBSOCKETS_PROTOCOL": "ws",
            "NEXUS_TOKEN_PATH": str(folder),
            "NEXUS_CONFIG_FILE": str(folder / "config"),
            "QNLP_NEXUS_TOKEN": TOKEN,
        }

    def objection(self, job):
        machine, items = machine_of(job).removesuffix("SC"), job["definition"]["items"]
        if machine not in QUBITS or len(items) > 300:
            return "no such machine, or too many programs"
        for item in items:
            program = self.programs[item["program_id"]]
            if not program.fits(machine) or program.qubits > QUBITS[machine]:
                return "the machine cannot run this program"
            if item["n_shots"] > 10_000 or program.weight / 5000 > 50:
                return "too many shots, or too costly a shot"
            if machine == "Helios-1E" and item.get("n_qubits", 0) < program.qubits:
                return "n_qubits is too small"
        return None

    def item(self, at, sent, is_check):
        program, status = self.programs[sent["program_id"]], self.checker_status
        share = 1
        if not is_check:
            status, share = self.items.get(at, (self.status, self.status == "COMPLETED"))
        a_shot, shots = self.markup * program.weight / 5000, int(share * sent["n_shots"])
        if self.markup * 5 + shots * a_shot > sent.get("max_cost", float("inf")) + 1e-9:
            status, shots = "ERROR", 0  # the service's error 1002
        cost = self.markup * 5 + shots * a_shot if shots else 0
        result = {"result_type": program.result_type, "result_id": sent["program_id"]}
        state = {"status": status, "message": "from the mock", "cost": cost}
        return sent | {"status": state, "taken": shots} | (result if shots else {})

    def job(self, key):
        sent, is_check = (self.jobs | self.checks)[key], key in self.checks
        items = [self.item(*each, is_check) for each in enumerate(sent["definition"]["items"])]
        status = {
            "status": self.checker_status if is_check else self.status,
            "message": "from the mock",
            "cost": sum(item["status"]["cost"] for item in items),
        }
        definition = sent["definition"] | {"items": items}
        programs = [{"id": name, "type": each.type} for name, each in self.programs.items()]
        return {
            "id": key,
            "attributes": sent | STAMPS | {"status": status, "definition": definition},
            "relationships": IN_PROJECT | {"programs": {"data": programs}},
        }

    @property
    def billed(self):
        return sum(self.job(key)["attributes"]["status"]["cost"] for key in self.jobs)

    def result(self, key, query):
        jobs = (self.job(name)["attributes"]["definition"] for name in self.jobs)
        shots = next(i["taken"] for job in jobs for i in job["items"] if i["program_id"] == key)
        program = self.programs[key]
        attributes = program.result(shots, query)
        data = {
            "attributes": attributes,
            "relationships": {"program": {"data": {"id": key, "type": program.type}}},
        }
        snapshot = {"type": "backend_snapshot", "attributes": SNAPSHOT}
        return attributes and {"data": data, "included": [snapshot]}


@contextmanager
def running():
    with Nexus() as mock:
        threading.Thread(target=mock.serve_forever, daemon=True).start()
        yield mock
        mock.registering.set()
        mock.shutdown()


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def reply(self, code, body, **headers):
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        with suppress(ConnectionError):  # the client may have given up
            self.send_response(code)
            for name, value in (headers | {"Content-Length": str(len(content))}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    def serve(self):
        nexus, address = self.server, urlparse(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        cookies, request = self.headers.get("Cookie", ""), f"{self.command} {address.path}"
        if address.path == "/auth/tokens/refresh" and TOKEN in cookies:
            self.reply(200, {}, **{"Set-Cookie": f"myqos_id={nexus.access_token}; Path=/"})
        elif nexus.access_token not in cookies:
            self.reply(401, {})
        elif fault := next((f for f in nexus.faults if re.search(f[0], request)), None):
            nexus.faults.remove(fault)
            self.reply(*fault[1:])
        else:
            route = r"/api/(\w+)/v1beta\d?(?:/partial)?/?([^/]*)(.*)"
            kind, key, rest = re.fullmatch(route, address.path).groups()
            if self.command == "GET":
                self.fetch(kind, key, rest, parse_qs(address.query))
            elif rest == "/rpc/cancel":
                nexus.status = "CANCELLED"
                self.reply(202, {})
            else:
                self.create(kind, body["data"]["attributes"])

    do_GET = do_POST = serve

    def create(self, kind, attributes):
        nexus, key = self.server, str(uuid.uuid4())
        if kind == "projects":
            self.reply(201, {"data": PROJECT})
        elif kind != "jobs":
            nexus.programs[key] = (
                QirProgram(base64.b64decode(attributes["contents"]))
                if kind == "qir"
                else TketProgram(attributes)
            )
            self.reply(201, {"data": {"id": key, "attributes": {"name": "c", **STAMPS}}})
        elif objection := nexus.objection(attributes):
            self.reply(400, {"message": objection})
        elif machine_of(attributes).endswith("SC"):
            nexus.checks[key] = attributes
            self.reply(202, {"data": nexus.job(key)})
        elif nexus.fault == "quota":
            self.reply(402, {"message": f"quota exceeded for {self.headers['Cookie']}"})
        elif nexus.fault != "lost request":
            nexus.arrived.set()
            nexus.registering.wait()
            nexus.jobs[key] = attributes
            if nexus.fault != "lost reply":
                self.reply(202, {"data": nexus.job(key)})

    def fetch(self, kind, key, rest, query):
        nexus = self.server
        if kind == "projects":
            self.reply(200, {"count": 0})
        elif kind in ("circuits", "qir"):
            data = {"id": key, "attributes": {"name": "c", **STAMPS}, "relationships": IN_PROJECT}
            self.reply(200, {"data": data, "included": [PROJECT]})
        elif kind != "jobs":
            found = nexus.result(key, query)
            self.reply(200 if found else 404, found or {})
        elif not key:
            names = [name for values in query.values() for name in values]
            found = [nexus.job(k) for k, job in list(nexus.jobs.items()) if job["name"] in names]
            page = found if query["page[number]"] == ["0"] else []
            self.reply(200, {"data": page, "included": [PROJECT]})
        else:
            job = nexus.job(key)
            whole = {"data": job, "included": [PROJECT]}
            self.reply(200, job["attributes"]["status"] if rest else whole)
