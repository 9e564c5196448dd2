"""What evidence is checked against: the models and the log that are at hand."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from qnlp_core.audit.store import find_bundle, known_cards
from qnlp_core.errors import BundleError
from qnlp_core.loading import load_model
from qnlp_core.models.bundle import DEFAULT, RULES, open_bundle
from qnlp_core.models.card import Card
from qnlp_core.models.classifier import Classifier


@dataclass(frozen=True)
class Sources:
    """What a verification may use, beside the shipped models and the data folder.

    Attributes:
        offered: A bundle to try first.
        log: The log that must hold every decision. If None, the user's own is consulted.
        head: A head hash, noted earlier, that an export of the log must reach.
    """

    offered: str | None = None
    log: Path | None = None
    head: str | None = None
    _models: dict[str, Classifier] = field(default_factory=dict, repr=False)

    def model(self, sha256: str) -> Classifier:
        """The model with this hash. If its parser no longer loads, the default's stands in."""
        if sha256 not in self._models:
            bundle = find_bundle(sha256, self.offered)
            try:
                self._models[sha256] = load_model(bundle)
            except BundleError:
                if RULES not in bundle.manifest.files:
                    raise
                stand_in = open_bundle(DEFAULT).parser
                self._models[sha256] = load_model(replace(bundle, stand_in=stand_in))
        return self._models[sha256]

    def cards(self, sha256: str, name: str) -> list[Card]:
        """The cards that a report on the model with this hash and name may show."""
        self.model(sha256)
        cards = known_cards(sha256, self.offered)
        if named := [card for card in cards if card.name == name]:
            return named
        known = " or ".join(dict.fromkeys(card.name for card in cards))
        raise BundleError(
            f"It calls its model {name!r}, but here the model with its hash is called {known}. "
            "If a copy has that name, give its folder with --model."
        )
