"""From a recipe to a bundle."""

from collections import Counter
from pathlib import Path
from typing import Any

import torch

from qnlp_core.models import scoring
from qnlp_core.models.ansatz import Ansatz
from qnlp_core.models.bundle import check_destination, open_bundle
from qnlp_core.models.calibration import Calibration
from qnlp_core.models.card import Card, Credit
from qnlp_core.models.chunk_model import ChunkModel, Settings, save_chunk_model
from qnlp_core.models.network import ANSATZE, HEADS, Network
from qnlp_core.models.polarity import class_polarity
from qnlp_core.models.tree_ansatz import TreeAnsatz
from qnlp_core.progress import Progress, quiet
from qnlp_core.training.calibrate import ENOUGH_ROWS, LEAST_BAR, calibrate
from qnlp_core.training.describe import describe
from qnlp_core.training.lexicon import Lexicon
from qnlp_core.training.loop import fit
from qnlp_core.training.recipe import Recipe
from qnlp_core.training.setup import TrainingSetup, prepare
from qnlp_core.training.teacher import digest


def build_network(setup: TrainingSetup, kind: type[Ansatz[Any]] | None = None) -> Network:
    """The untrained network, or the starting model's with room for new words."""
    recipe, start, classes = setup.recipe, setup.start, setup.data.classes
    torch.manual_seed(recipe.schedule.seed)
    kind = kind or ANSATZE[recipe.ansatz]
    chunks = (chunk for sentence in setup.examples.sentences for chunk in sentence.chunks)
    counts = Counter(entry for chunk in chunks for entry in kind.entries(chunk))
    old = start.ansatz.vocabulary if start else []
    if not issubclass(kind, TreeAnsatz):
        wanted = sorted(counts)
    elif setup.teacher:
        wanted = setup.words
    else:  # with no teacher to speak for them, rare words stay unknown
        wanted = [
            key for key in setup.words if counts[key] > 1 or key in setup.reader.rewrite.labels
        ]
    vocabulary = list(dict.fromkeys([*old, *wanted]))
    network = Network(kind(vocabulary), HEADS[recipe.head](classes))
    table = torch.zeros(len(vocabulary), network.ansatz.sizes.get("code", 0))
    if start:
        with torch.no_grad():
            for name, value in network.state_dict().items():
                if name.startswith("ansatz") or start.classes == classes:
                    known = start.network.state_dict()[name]
                    (table if ".table." in name else value)[: len(known)] = known
    if isinstance(network.ansatz, TreeAnsatz):
        features = setup.teacher.features(vocabulary) if setup.teacher else None
        labels, dropout = setup.reader.rewrite.labels, recipe.schedule.dropout
        network.ansatz.table = Lexicon(vocabulary, labels, counts, features, table, dropout)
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
    with torch.no_grad():
        raw = network.cpu().eval()(network.encode(list(setup.dev["sentence"])))
    if len(raw) >= ENOUGH_ROWS:
        main = torch.tensor((setup.dev["source"] == setup.dev["source"].min()).to_numpy())
        return calibrate(setup.recipe, raw, setup.dev_labels, main)
    if setup.start and setup.start.classes == setup.data.classes:
        return setup.start.calibration
    return Calibration(review_below=LEAST_BAR)


def _card(setup: TrainingSetup) -> Card:
    recipe, start = setup.recipe, setup.start
    credits = [
        Credit(data=Path(s.file).name, credit=s.credit, licence=s.licence) for s in recipe.data
    ]
    terms = recipe.terms
    if start:
        credits += start.card.credits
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
    if isinstance(network.ansatz, TreeAnsatz) and isinstance(network.ansatz.table, Lexicon):
        network.ansatz.table = network.ansatz.table.baked()
    calibration = fit_calibration(setup, network)
    settings = Settings(
        ansatz=recipe.ansatz,
        head=recipe.head,
        max_words=setup.reader.max_words,
        calibration=calibration,
        vocabulary=network.ansatz.vocabulary,
    )
    save_chunk_model(output, network, setup.reader, settings, setup.data.classes, _card(setup))
    model = ChunkModel(open_bundle(output))
    model.bundle.write_card(describe(model, recipe, setup.data))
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
