import json

import pytest


@pytest.fixture
def verify(qnlp, tmp_path):
    """Runs `qnlp verify` on a text, or on a value written as JSON."""

    def run(content, *options):
        text = content if isinstance(content, str) else json.dumps(content, indent=1)
        (tmp_path / "evidence").write_bytes(text.encode())
        return qnlp("verify", tmp_path / "evidence", *options)

    return run
