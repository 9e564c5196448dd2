"""A Dask cluster as a place to run blocks, which says so when it cannot."""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any

from qnlp_core.errors import LensError, OptionError
from qnlp_core.extras import require

WAIT_SECONDS = 10  # for the scheduler to answer
WORKER_WAIT_SECONDS = 30  # a cluster that scales with demand may start with none

# Starts a function on a block, and gives a function that waits for the result.
Submit = Callable[[Callable[[Any], Any], Any], Callable[[], Any]]


@contextmanager
def cluster(address: str) -> Iterator[tuple[Submit, int]]:
    """A way to submit work, and the number of workers."""
    distributed = require("distributed", extra="cluster")
    try:
        client = distributed.Client(address, timeout=WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise OptionError(f"Cannot reach a Dask scheduler at {address}.") from error

    @contextmanager
    def talking() -> Iterator[None]:
        try:
            yield
        except distributed.KilledWorker as error:
            raise LensError(
                "The cluster's workers keep dying, perhaps for lack of memory."
            ) from error
        except ModuleNotFoundError as error:
            raise LensError(f"A worker lacks {error.name}. Install qnlp-lens on each.") from error
        except Exception as error:
            if client.status == "running" and not isinstance(error, CancelledError | OSError):
                raise
            raise LensError(
                f"The Dask cluster at {address} has closed. With --output, a new run resumes."
            ) from error

    def wait(future: Any) -> Any:
        with talking():
            while True:
                with suppress(TimeoutError):
                    return future.result(timeout=WORKER_WAIT_SECONDS)
                if not client.nthreads():
                    raise LensError(f"The Dask cluster at {address} has no workers.")

    def submit(function: Callable[[Any], Any], block: Any) -> Callable[[], Any]:
        with talking():
            future = client.submit(function, block, pure=False)
        return lambda: wait(future)

    with client:
        yield submit, max(1, len(client.nthreads()))
