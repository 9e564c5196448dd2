"""The pages that explain a text work for a model with no chunks too."""

import pytest

from tests.dashboard.steps import figures
from tests.dashboard.test_pages import html, visit

pytestmark = pytest.mark.usefixtures("loopback")
QUERY = {"model": "kernel-en", "q": "Thanks, but my flight was delayed."}


@pytest.mark.parametrize(
    ("page", "kept"),
    [
        ("explain", {}),
        ("intervene", {}),
        *(("tour", {"step": step}) for step in (1, 2, 4, 5, 6)),
    ],
)
def test_a_kernel_model_is_explained(page, kept):
    app = visit(page, QUERY, **kept)
    assert not app.error
    assert "qnlp-verdict" in html(app) or figures(app) or app.success
