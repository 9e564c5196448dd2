"""From a recipe to a bundle."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import torch

from qnlp_core.language.chunks import Sentence
from qnlp_core.language.tokens import ABOUT, NAME
from qnlp_core.models import scoring
from qnlp_core.models.ansatz import Ansatz
from qnlp_core.models.bundle import check_destination, open_bundle
from qnlp_core.models.calibration import Calibration
from qnlp_core.models.card import Card, Credit
from qnlp_core.models.chunk_model import ChunkModel, Settings, save_chunk_model
from qnlp_core.models.familiarity import MOST_RARE, Familiarity
from qnlp_core.models.network import ANSATZE, HEADS, Network
from qnlp_core.models.polarity import class_polarity
from qnlp_core.models.second_opinion import SecondOpinion
from qnlp_core.progress import Progress, quiet
from qnlp_core.training.calibrate import ENOUGH_ROWS, LEAST_BAR, calibrate
from qnlp_core.training.describe import describe
from qnlp_core.training.lexicon import Lexicon, TaughtWords, TrainingTable
from qnlp_core.training.loop import fit
from qnlp_core.training.recipe import Recipe
from qnlp_core.training.setup import TrainingSetup, prepare
from qnlp_core.training.teacher import digest

_STIFFEST = 0.02  # how far the commonest word moves when taught, beside a new one


def entry_counts(kind: type[Ansatz[Any]], sentences: Iterable[Sentence]) -> Counter[str]:
    return Counter(e for s in sentences for chunk in s.chunks for e in kind.entries(chunk))


def _vocabulary(setup: TrainingSetup, kind: type[Ansatz[Any]], counts: Counter[str]) -> list[str]:
    if not kind.has_table:
        wanted = sorted(counts)
    else:  # with no teacher to speak for them, rare words stay unknown
        least, listed = 0 if setup.teacher else 1 if setup.start else 2, setup.reader.rewrite.labels
        wanted = [key for key in setup.words if counts[key] >= least or key in listed]
    # A model may be asked about a name only if it has learned what that means.
    wanted = [key for key in wanted if key != ABOUT or counts[key]]
    return list(dict.fromkeys([*(setup.start.ansatz.vocabulary if setup.start else ()), *wanted]))


def _inherit(network: Network, start: ChunkModel, with_head: bool) -> None:
    """Take over the starting model's weights. A new word starts as the name that it was read as."""
    known = start.network.state_dict()
    with torch.no_grad():
        for name, value in network.state_dict().items():
            if name.startswith("ansatz.table."):
                value[:] = known[name][start.ansatz.index[NAME]]
            if name.startswith("ansatz") or (with_head and name in known):
                value.view(-1)[: known[name].numel()] = known[name].ravel()


def _real_counts(setup: TrainingSetup, ansatz: Ansatz[Any]) -> Counter[str]:
    return entry_counts(type(ansatz), setup.examples.sentences[: setup.examples.real])


def _familiarity(setup: TrainingSetup, ansatz: Ansatz[Any], counts: Counter[str]) -> Familiarity:
    """From the counts of the words in the rows of the files."""
    found = Familiarity.of(ansatz.vocabulary, counts, setup.other_words)
    known = setup.start.settings.familiarity if setup.start else None
    return found.added_to(known) if known else found


def _pliancy(setup: TrainingSetup, ansatz: Ansatz[Any]) -> dict[int, float]:
    """The rows of the words that are taught. A placeholder, as for a name, stands for too many."""
    taught = _real_counts(setup, ansatz)
    rarities = _familiarity(setup, ansatz, taught).rarities
    rows = (ansatz.index[key] for key in taught if key in ansatz.index and key[0] != "<")
    return {row: _STIFFEST ** (1 - int(rarities[row]) / MOST_RARE) for row in rows}


def build_network(setup: TrainingSetup, kind: type[Ansatz[Any]] | None = None) -> Network:
    """The untrained network, or the starting model's with room for new words."""
    recipe, start, classes = setup.recipe, setup.start, setup.data.classes
    torch.manual_seed(recipe.schedule.seed)
    kind = kind or ANSATZE[recipe.ansatz]
    counts = entry_counts(kind, setup.examples.sentences)
    ansatz = kind(
        _vocabulary(setup, kind, counts), **(start.ansatz.sizes if start else recipe.sizes)
    )
    head = HEADS[recipe.head](classes, **(start.head.sizes if start else {}))
    # Teaching a few words keeps the starting model's bars, and so all that they are set on.
    doubts = start.network.second if start and setup.data.few else recipe.second_opinion_share
    network = Network(ansatz, head, SecondOpinion(len(classes)) if doubts else None)
    if start:
        _inherit(network, start, with_head=start.classes == classes)
    if ansatz.table is not None:
        rows = next(ansatz.table.parameters()).detach() * bool(start)
        if setup.data.few:
            network.requires_grad_(False)
            ansatz.table = TaughtWords(rows, _pliancy(setup, ansatz))
        else:
            teacher = None if start else setup.teacher  # the starting rows hold what it would add
            features = teacher.features(ansatz.vocabulary) if teacher else None
            labels, dropout = setup.reader.rewrite.labels, recipe.schedule.dropout
            ansatz.table = Lexicon(ansatz.vocabulary, labels, counts, features, rows, dropout)
    if not start or start.classes != classes:
        with torch.no_grad():
            head_input = network.head_input(network.encode(setup.examples.sentences[:5000]))
        labels_of = setup.examples.targets[:5000].argmax(1)[:, None].expand_as(head_input.types)
        network.head.begin(
            head_input.bloch[head_input.present > 0], labels_of[head_input.present > 0]
        )
    return network


def checkpoint_path(setup: TrainingSetup, work: Path, variant: str = "") -> Path:
    """Named after all that the run depends on, so that no other run resumes from it."""
    texts, targets = [s.text for s in setup.examples.sentences], setup.examples.targets.tolist()
    start = setup.start and setup.start.sha256
    run = digest(
        setup.recipe.model_dump(), setup.reader.rules.model_dump(), start, texts, targets, variant
    )
    return work / f"checkpoint-{run}.safetensors"


def fit_network(
    setup: TrainingSetup, network: Network, checkpoint: Path, progress: Progress
) -> None:
    dev, classes, schedule = (
        network.encode(list(setup.dev["sentence"])),
        setup.data.classes,
        setup.recipe.schedule,
    )
    truth, sources = setup.dev_labels.numpy(), setup.dev["source"].to_numpy()

    def dev_score() -> float:
        """Macro-F1, averaged over the files."""
        predicted = network(dev).argmax(1).cpu().numpy()
        masks = [sources == source for source in sorted(set(sources))]
        counts = [scoring.confusion(truth[mask], predicted[mask], len(classes)) for mask in masks]
        return sum(float(scoring.macro_f1(count)) for count in counts) / len(counts)

    def after_epoch(epoch: int, score: float) -> None:
        progress(f"Training (dev macro-F1 {score:.3f})", epoch, schedule.epochs)

    polarity = class_polarity(classes)
    signs = None if polarity is None else torch.tensor(polarity, dtype=torch.float32)
    fit(network, setup.examples, schedule, signs, dev_score, checkpoint, after_epoch)


def fit_calibration(setup: TrainingSetup, network: Network) -> Calibration:
    if len(setup.dev) >= ENOUGH_ROWS and not setup.data.few:
        with torch.no_grad():
            dev = network.cpu().eval().head_input(network.encode(list(setup.dev["sentence"])))
            raw, opinions = network.head(dev), network.second(dev) if network.second else None
        main = torch.tensor(setup.calibrating)
        return calibrate(setup.recipe, raw, setup.dev_labels, main, opinions)
    if setup.start and setup.start.classes == setup.data.classes:
        return setup.start.calibration
    return Calibration(review_below=LEAST_BAR)


def fit_familiarity(setup: TrainingSetup, ansatz: Ansatz[Any]) -> Familiarity | None:
    """Its bar is the mean strangeness that `unfamiliar_share` of the dev rows lie above."""
    if not ansatz.has_table:
        return None
    found = _familiarity(setup, ansatz, _real_counts(setup, ansatz))
    if len(setup.dev) < ENOUGH_ROWS or setup.data.few:
        return found
    means = [found.mean_strangeness(sentence, ansatz.index) for sentence in setup.dev["sentence"]]
    bar = float(np.quantile(means, 1 - setup.recipe.unfamiliar_share))
    return found.model_copy(update={"bar": bar})


def _card(setup: TrainingSetup) -> Card:
    recipe, start = setup.recipe, setup.start
    credits = [
        Credit(data=Path(s.file).name, credit=s.credit, licence=s.licence)
        for s in recipe.data
        if not s.report_only
    ]
    terms = recipe.terms
    if start:
        credits += [credit for credit in start.card.credits if credit not in credits]
        terms += f" It started from {start.name}, whose terms hold too: {start.card.terms}"
    return Card(
        name=recipe.name,
        summary=recipe.summary,
        terms=terms,
        credits=credits,
        recipe=recipe.model_dump(),
    )


def save(setup: TrainingSetup, network: Network, output: Path) -> ChunkModel:
    """Bake, calibrate, write the bundle, and describe it on its card."""
    recipe = setup.recipe
    if isinstance(network.ansatz.table, TrainingTable):
        network.ansatz.table = network.ansatz.table.baked()
    calibration = fit_calibration(setup, network)
    settings = Settings(
        ansatz=recipe.ansatz,
        head=recipe.head,
        max_words=setup.reader.max_words,
        calibration=calibration,
        vocabulary=network.ansatz.vocabulary,
        ansatz_sizes=network.ansatz.sizes,
        head_sizes=network.head.sizes,
        second_opinion=network.second is not None,
        familiarity=fit_familiarity(setup, network.ansatz),
    )
    save_chunk_model(output, network, setup.reader, settings, setup.data.classes, _card(setup))
    model = ChunkModel(open_bundle(output))
    model.bundle.write_card(describe(model, setup))
    return ChunkModel(open_bundle(output))


def train(
    recipe: Recipe,
    output: Path,
    data: Path = Path(),
    work: Path | None = None,
    device: str = "cpu",
    progress: Progress = quiet,
) -> ChunkModel:
    """Train and write a bundle. Run again after a kill, it goes on from the last epoch.

    The recipe's files lie in the folder `data`. `work` keeps checkpoints and the teacher's output.
    """
    output = output.resolve()
    check_destination(output)
    folder = work or output.with_name(f"{output.name}.work")
    threads = torch.get_num_threads()
    torch.set_num_threads(threads if recipe.teacher else 1)
    try:
        setup = prepare(recipe, data, folder, device, progress)
        network = build_network(setup).to(device)
        # The tensors are too small for threads to help, and one thread sums in one order.
        torch.set_num_threads(1)
        checkpoint = checkpoint_path(setup, folder)
        fit_network(setup, network, checkpoint, progress)
        model = save(setup, network, output)
    finally:
        torch.set_num_threads(threads)
    checkpoint.unlink(missing_ok=True)
    if folder.is_dir() and not any(folder.iterdir()):
        folder.rmdir()
    return model
