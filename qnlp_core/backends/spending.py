"""What a user allows a paid run to spend."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from qnlp_core.errors import OptionError


class NotAgreed(OptionError):
    """A job that was not bought, because it had no cap, passed the cap, or was not confirmed."""


@dataclass(frozen=True)
class Spending:
    """The cap and the consent that a paid backend needs. The default collects and buys nothing.

    Attributes:
        max_hqc: The most that the whole run may cost, counting its jobs that are paid already.
        confirm: Called with a job's price and its number of programs. It returns whether to buy.
        timeout: The seconds to wait for a job. One that takes longer stays saved.
        note: Saved with each job. `qnlp jobs resume` repeats the run from it.
        resume: The key of a saved job that this run is meant to collect. Nothing is bought unless
            the run comes to that job first.
        resend: Whether to pay for that job again. Only an unconfirmed or failed job can be resent.
        notify: Called with a line of news, such as a new job's id.
    """

    max_hqc: float | None = None
    confirm: Callable[[float, int], bool] = lambda price, programs: False
    timeout: float = 3600
    note: dict[str, Any] = field(default_factory=dict)
    resume: str | None = None
    resend: bool = False
    notify: Callable[[str], None] = lambda message: None
