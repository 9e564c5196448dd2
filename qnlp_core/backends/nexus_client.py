"""The calls to Quantinuum Nexus, with each failure turned into a message that holds no token."""

import os
import threading
import time
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

import numpy as np

from qnlp_core.backends.devices import Device
from qnlp_core.backends.helios import helios_bitcode, helios_readouts
from qnlp_core.backends.jobs import WAITING
from qnlp_core.backends.packing import Program, Readouts
from qnlp_core.errors import BackendError
from qnlp_core.extras import require

TOKEN_VARIABLE = "QNLP_NEXUS_TOKEN"
PROJECT = "QNLP Lens"
HTTP_SECONDS = 60.0
RETRY_PAUSES = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0)  # in seconds
Result = TypeVar("Result")
_connecting = threading.Lock()


class Unavailable(BackendError):
    """Nexus failed in a way that may pass. It may or may not have acted on the request."""


class Refused(BackendError):
    """Nexus certainly did not act on the request."""


class Unreachable(Unavailable, Refused):
    """The request was never taken in, and a later one may be."""


class NotFound(Refused):
    """Nexus does not have what was asked for."""


class Status(NamedTuple):
    status: str
    message: str


class UploadedPrograms(NamedTuple):
    """Programs that Nexus holds and has not run."""

    project: Any
    references: list[Any]
    shots: list[int]
    qubits: list[int]


def poll(ask: Callable[[], Result], done: Callable[[Result], object], seconds: float) -> Result:
    """Ask at growing intervals until the answer is `done` or the time is up. Gives the last one."""
    deadline, pause = time.monotonic() + seconds, 0.1
    while not done(answer := ask()) and (left := deadline - time.monotonic()) > 0:
        time.sleep(min(pause, left))
        pause = min(2 * pause, 15)
    return answer


class NexusClient:
    """`connect` gives one. Every call is retried but `start`, which alone costs money."""

    def __init__(self, token: str | None) -> None:
        # Importing qnexus patches asyncio, so it waits until a job needs it.
        self._qnx: Any = require("qnexus", extra="nexus")
        self._httpx: Any = require("httpx", extra="nexus")
        self._token, self._last = token, threading.local()
        # Otherwise each refreshed token is written to the home folder, readable by everyone.
        self._qnx.config.CONFIG.store_tokens = False
        if token:
            self._retried(lambda: self._qnx.auth.login_with_token(token))
        http = self._qnx.client.get_nexus_client()
        http.timeout, http.event_hooks["response"] = HTTP_SECONDS, [self._remember]

    def _remember(self, reply: Any) -> None:
        """qnexus loses the status of a reply that it cannot parse, so the reply is kept here."""
        self._last.reply = reply

    def _scrubbed(self, message: object) -> str:
        """A message without secrets, since a service may echo a request with its cookies."""
        text = " ".join(str(message).split())
        jar = self._qnx.client.get_nexus_client().auth.cookies.jar
        for secret in filter(None, [self._token, *(cookie.value for cookie in jar)]):
            text = text.replace(secret, "[token]")
        return text[:300]

    def _failure(self, reply: Any) -> BackendError:
        code = reply.status_code
        if code < 400:
            return Unavailable(
                "Nexus gave an answer that cannot be read. It may be in maintenance."
            )
        if code >= 500 or code in (408, 409, 429):
            return (Unreachable if code == 429 else Unavailable)(
                f"Nexus is not available ({code})."
            )
        if code in (404, 410):
            return NotFound("Nexus does not have this job, or no longer has its results.")
        detail = self._scrubbed(reply.text)
        if code == 402 or "quota" in detail.lower():
            return Refused(f"Your Nexus quota is used up: {detail}")
        return Refused(f"Nexus refused the request ({code}): {detail}")

    def _once(self, call: Callable[[], Result]) -> Result:
        httpx, self._last.reply = self._httpx, None
        try:
            return call()
        except self._qnx.exceptions.AuthenticationError:
            _client.cache_clear()
            self._qnx.client.get_nexus_client().auth.reload_tokens()  # for after a new `qnx login`
            raise Refused(
                f"Nexus did not accept the token. Set {TOKEN_VARIABLE} to a current one, "
                "or run: qnx login"
            ) from None
        except self._qnx.exceptions.NoUniqueMatch:
            raise Refused(f"Nexus has two projects called {PROJECT}. Rename one.") from None
        except httpx.HTTPStatusError as error:
            raise self._failure(error.response) from None
        except httpx.HTTPError as error:
            unsent = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
            message = f"The connection to Nexus failed ({type(error).__name__})."
            raise (Unreachable if unsent else Unavailable)(message) from None
        except Exception:
            # For a reply that it does not expect, qnexus raises anything from KeyError on.
            if self._last.reply is None:
                raise
            raise self._failure(self._last.reply) from None

    def _retried(self, call: Callable[..., Result], *arguments: Any, **named: Any) -> Result:
        for pause in RETRY_PAUSES:
            try:
                return self._once(lambda: call(*arguments, **named))
            except Unavailable:
                time.sleep(pause)
        return self._once(lambda: call(*arguments, **named))

    def _handle(self, nexus_id: str) -> Any:
        return self._retried(self._qnx.jobs.get, id=nexus_id)

    def upload(self, name: str, programs: Sequence[Program], device: Device) -> UploadedPrograms:
        circuits = [program.circuit_for(device) for program in programs]
        project, references = self._retried(self._qnx.projects.get_or_create, PROJECT), []
        for at, circuit in enumerate(circuits):
            store, content = (
                (self._qnx.qir, helios_bitcode(circuit))
                if device.is_helios
                else (self._qnx.circuits, circuit)
            )
            references.append(
                self._retried(store.upload, content, name=f"{name}-{at}", project=project)
            )
        shots = [program.shots for program in programs]
        return UploadedPrograms(
            project, references, shots, [circuit.n_qubits for circuit in circuits]
        )

    def _execute(
        self, name: str, upload: UploadedPrograms, device: Device, on: str, **limits: Any
    ) -> str:
        """Start a job `on` the device, or on its checker."""
        if not device.is_helios:
            config = self._qnx.QuantinuumConfig(device_name=on)
        elif device.emulates and on == device.name:
            emulator = self._qnx.models.HeliosEmulatorConfig()
            config = self._qnx.models.HeliosConfig(system_name=on, emulator_config=emulator)
            limits["n_qubits"] = upload.qubits
        else:
            config = self._qnx.models.HeliosConfig(system_name=on)
        started = self._qnx.start_execute_job(
            upload.references, upload.shots, config, name, project=upload.project, **limits
        )
        return str(started.id)

    def start_check(self, name: str, upload: UploadedPrograms, device: Device) -> str:
        """Give the programs to the device's free syntax checker. Returns that job's id."""
        return self._retried(self._execute, f"{name}-check", upload, device, device.checker)

    def start(self, name: str, upload: UploadedPrograms, device: Device, caps: list[float]) -> str:
        """Buy the job, and return its id. Nexus takes a cap for each program, not for the job."""
        return self._once(lambda: self._execute(name, upload, device, device.name, max_cost=caps))

    def find(self, name: str) -> str | None:
        """The id of the job of this name, if Nexus lists one."""
        found = self._retried(lambda: self._qnx.jobs.get_all(name_exact=[name]).list())
        return str(found[0].id) if found else None

    def wait(self, nexus_id: str, seconds: float) -> Status:
        """A job's status, once it and all its programs have ended or the time is up."""
        handle = self._handle(nexus_id)

        def status() -> Status:
            found = [self._retried(self._qnx.jobs.status, handle)]
            if found[0].status.value not in (*WAITING, "COMPLETED"):
                found += [item.last_status_detail for item in self._items(handle)]
            shown = next((each for each in found if each.status.value in WAITING), found[0])
            return Status(shown.status.value, self._scrubbed(shown.error_detail or shown.message))

        return poll(status, lambda found: found.status not in WAITING, seconds)

    def quotes(self, nexus_id: str) -> list[float]:
        """The checker's price of each program."""
        found = self._retried(self._qnx.jobs.cost_confidence, self._handle(nexus_id))
        return [cost for cost, _ in found]

    def billed(self, nexus_id: str) -> float | None:
        """What a job has cost, or None if Nexus does not say."""
        handle = self._handle(nexus_id)
        if handle.last_status_detail.cost is None:
            return None
        return self._retried(self._qnx.jobs.cost, handle)  # the handle's own is cut short

    def _items(self, handle: Any) -> list[Any]:
        return self._retried(self._qnx.jobs.results, handle, allow_incomplete=True)

    def _item_readouts(self, item: Any, program: Program, device: Device) -> Readouts:
        references, bits = self._qnx.models.references, sum(program.widths)
        none = np.zeros((0, bits), dtype=np.uint8)
        if isinstance(item, references.IncompleteJobItemRef):
            return none
        try:
            if device.is_helios:
                # qnexus garbles the default form, which is text, when it comes in several parts.
                result = self._retried(item.download_result, references.ResultVersions.RAW)
                return helios_readouts((shot.entries for shot in result.results), program.widths)
            result = self._retried(item.download_result)
        except NotFound:
            return none
        if not result.contains_measured_results:
            return none
        if len(result.get_bitlist()) != bits:
            raise BackendError("Nexus returned other registers than the program has.")
        return result.get_shots(sorted(result.get_bitlist()))

    def readouts(
        self, nexus_id: str, programs: Sequence[Program], device: Device
    ) -> list[Readouts]:
        """Every shot that each program took, however the job ended."""
        items = self._items(self._handle(nexus_id))
        if len(items) != len(programs):
            raise BackendError(f"Nexus lists {len(items)} programs, not {len(programs)}.")
        return [
            self._item_readouts(item, program, device)
            for item, program in zip(items, programs, strict=True)
        ]

    def cancel(self, nexus_id: str) -> None:
        self._retried(self._qnx.jobs.cancel, self._handle(nexus_id))


_client = lru_cache(maxsize=1)(NexusClient)


def connect() -> NexusClient:
    """The process's one client. Signing in again would disturb the calls of other threads."""
    with _connecting:
        return _client(os.environ.get(TOKEN_VARIABLE))
