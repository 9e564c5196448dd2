"""The calls to Quantinuum Nexus, with each failure turned into a message that holds no token."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qnlp_core.backends.devices import Device
from qnlp_core.backends.jobs import Job
from qnlp_core.backends.packing import Program
from qnlp_core.errors import BackendError
from qnlp_core.extras import require

TOKEN_VARIABLE = "QNLP_NEXUS_TOKEN"
PROJECT = "QNLP Lens"
WAITING = ("SUBMITTING", "SUBMITTED", "QUEUED", "RUNNING", "RETRYING", "CANCELLING")
_HTTP_SECONDS = 60


class NexusClient:
    def __init__(self) -> None:
        # Importing qnexus patches asyncio, so it waits until a job needs it.
        self._qnx: Any = require("qnexus", extra="nexus")
        self._httpx: Any = require("httpx", extra="nexus")
        with self._translated():
            if token := os.environ.get(TOKEN_VARIABLE):
                self._qnx.auth.login_with_token(token)
            self._qnx.client.get_nexus_client().timeout = _HTTP_SECONDS

    def scrubbed(self, message: object) -> str:
        """A service may echo a request, cookies and all."""
        text = " ".join(str(message).split())
        jar = self._qnx.client.get_nexus_client().auth.cookies.jar
        for secret in filter(None, [os.environ.get(TOKEN_VARIABLE), *(c.value for c in jar)]):
            text = text.replace(secret, "[token]")
        return text[:300]

    @contextmanager
    def _translated(self) -> Iterator[None]:
        errors = self._qnx.exceptions
        try:
            yield
        except errors.AuthenticationError:
            raise BackendError(
                f"Nexus did not accept the token. Set {TOKEN_VARIABLE} to a current one, "
                "or run: qnx login"
            ) from None
        except (errors.ResourceCreateFailed, errors.ResourceFetchFailed) as error:
            detail = self.scrubbed(error.message)
            if error.status_code == 402 or "quota" in detail.lower():
                raise BackendError(f"Your Nexus quota is used up: {detail}") from None
            raise BackendError(
                f"Nexus refused the request ({error.status_code}): {detail}"
            ) from None
        except (errors.ZeroMatches, errors.NoUniqueMatch, errors.DataGone):
            raise BackendError(
                "Nexus does not have this job or project, or has two of it."
            ) from None
        except self._httpx.HTTPError as error:
            raise BackendError(
                f"The connection to Nexus failed ({type(error).__name__}). "
                "Run the same command again: nothing is submitted twice."
            ) from None

    def find(self, job: Job) -> str | None:
        """The id of a job whose acknowledgement never arrived."""
        with self._translated():
            found = self._qnx.jobs.get_all(name_exact=[f"qnlp-{job.key}"]).list()
        return str(found[0].id) if found else None

    def submit(self, job: Job, programs: Sequence[Program], device: Device) -> str:
        with self._translated():
            project = self._qnx.projects.get_or_create(PROJECT)
            uploads = [
                self._qnx.circuits.upload(
                    program.circuit(device.qubits), project, f"qnlp-{job.key}-{at}"
                )
                for at, program in enumerate(programs)
            ]
            started = self._qnx.start_execute_job(
                programs=uploads,
                n_shots=[program.shots for program in programs],
                backend_config=self._qnx.QuantinuumConfig(device_name=job.backend),
                name=f"qnlp-{job.key}",
                project=project,
                # Nexus applies a cap to each program, not to the job.
                max_cost=[float(np.ceil(100 * program.hqc) / 100) for program in programs],
            )
        return str(started.id)

    def wait(self, job: Job, seconds: float) -> tuple[str, str]:
        """The job's status and its message, once it has ended or the time is up."""
        deadline, pause = time.monotonic() + seconds, 0.1
        with self._translated():
            handle = self._qnx.jobs.get(id=job.nexus_id)
            while (found := self._qnx.jobs.status(handle)).status in WAITING:
                if time.monotonic() + pause > deadline:
                    break
                time.sleep(pause)
                pause = min(2 * pause, 15)
        return found.status.value, self.scrubbed(found.error_detail or found.message)

    def readouts(self, job: Job) -> list[NDArray[np.uint8] | None]:
        """For each program its shots, with the bits in register order; None where it has none."""
        with self._translated():
            items = self._qnx.jobs.results(
                self._qnx.jobs.get(id=job.nexus_id), allow_incomplete=True
            )
            results = [
                i.download_result() if hasattr(i, "download_result") else None for i in items
            ]
        return [None if r is None else r.get_shots(sorted(r.get_bitlist())) for r in results]

    def cancel(self, job: Job) -> Job:
        nexus_id = job.nexus_id or self.find(job)
        if nexus_id is None:
            return job.updated(status="CANCELLED")
        with self._translated():
            self._qnx.jobs.cancel(self._qnx.jobs.get(id=nexus_id))
        job = job.updated(nexus_id=nexus_id)
        return job.updated(status=self.wait(job, 0)[0])
