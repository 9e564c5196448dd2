"""What `qnlp dashboard` tells the app, through the environment."""

import ipaddress
import json
import os
from dataclasses import asdict, dataclass, field

_VARIABLE = "QNLP_DASHBOARD"


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


@dataclass(frozen=True)
class ServerSettings:
    demo: bool = False
    bundles: list[str] = field(default_factory=list)  # folders offered beside the shipped models
    data: list[str] = field(default_factory=list)  # labelled files offered in the Kernel lab

    @classmethod
    def current(cls) -> "ServerSettings":
        return cls(**json.loads(os.environ.get(_VARIABLE, "{}")))

    def publish(self) -> None:
        os.environ[_VARIABLE] = json.dumps(asdict(self))
