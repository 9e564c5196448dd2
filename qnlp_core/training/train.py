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
from qnlp_core.models.tree_ansatz import CODE, TreeAnsatz
from qnlp_core.progress import Report, quiet
from qnlp_core.training.calibrate import ENOUGH_ROWS, LEAST_BAR, calibrate
from qnlp_core.training.describe import describe
from qnlp_core.training.lexicon import Lexicon
from qnlp_core.training.loop import fit
from qnlp_core.training.recipe import Recipe
from qnlp_core.training.teacher import digest
from qnlp_core.training.workshop import Workshop, prepare


def build_network(shop: Workshop, kind: type[Ansatz[Any]] | None = None) -> Network:
    """The untrained network, or the starting model's with room for new words."""
    recipe, start, classes = shop.recipe, shop.start, shop.data.classes
    torch.manual_seed(recipe.schedule.seed)
    kind = kind or ANSATZE[recipe.ansatz]
    chunks = (chunk for sentence in shop.examples.sentences for chunk in sentence.chunks)
    counts = Counter(entry for chunk in chunks for entry in kind.entries(chunk))
    old = start.ansatz.vocabulary if start else []
    if not issubclass(kind, TreeAnsatz):
        wanted = sorted(counts)
    elif shop.teacher:
        wanted = shop.words
    else:  # with no teacher to speak for them, rare words stay unknown
        wanted = [key for key in shop.words if counts[key] > 1 or key in shop.reader.rewrite.labels]
    vocabulary = list(dict.fromkeys([*old, *wanted]))
    network = Network(kind(vocabulary), HEADS[recipe.head](len(classes)))
    table = torch.zeros(len(vocabulary), CODE)
    if start:
        with torch.no_grad():
            for name, value in network.state_dict().items():
                if name.startswith("ansatz") or start.classes == classes:
                    known = start.network.state_dict()[name]
                    (table if ".table." in name else value)[: len(known)] = known
    if isinstance(network.ansatz, TreeAnsatz):
        features = shop.teacher.features(vocabulary) if shop.teacher else None
        labels, dropout = shop.reader.rewrite.labels, recipe.schedule.dropout
        network.ansatz.table = Lexicon(vocabulary, labels, counts, features, table, dropout)
    if not start or start.classes != classes:
        with torch.no_grad():
            evidence = network.evidence(network.encode(shop.examples.sentences[:5000]))
        labels_of = shop.examples.targets[:5000].argmax(1)[:, None].expand_as(evidence.types)
        network.head.begin(evidence.bloch[evidence.present > 0], labels_of[evidence.present > 0])
    return network


def checkpoint_path(shop: Workshop, work: Path, variant: str = "") -> Path:
    """Named after all that the run depends on, so that no other run resumes from it."""
    texts, targets = [s.text for s in shop.examples.sentences], shop.examples.targets.tolist()
    start = shop.start and shop.start.sha256
    run = digest(
        shop.recipe.model_dump(), shop.reader.rules.model_dump(), start, texts, targets, variant
    )
    return work / f"checkpoint-{run}.safetensors"


def fit_network(shop: Workshop, network: Network, checkpoint: Path, report: Report) -> None:
    dev, classes, schedule = (
        network.encode(list(shop.dev["sentence"])),
        shop.data.classes,
        shop.recipe.schedule,
    )
    truth, sources = shop.dev_labels.numpy(), shop.dev["source"].to_numpy()

    def dev_score() -> float:
        """Macro-F1, averaged over the files."""
        predicted = network(dev).argmax(1).cpu().numpy()
        masks = [sources == source for source in sorted(set(sources))]
        counts = [scoring.confusion(truth[mask], predicted[mask], len(classes)) for mask in masks]
        return sum(float(scoring.macro_f1(count)) for count in counts) / len(counts)

    def after_epoch(epoch: int, score: float) -> None:
        report(f"Training (dev macro-F1 {score:.3f})", epoch, schedule.epochs)

    polarity = class_polarity(classes)
    signs = None if polarity is None else torch.tensor(polarity, dtype=torch.float32)
    fit(network, shop.examples, schedule, signs, dev_score, checkpoint, after_epoch)


def fit_calibration(shop: Workshop, network: Network) -> Calibration:
    with torch.no_grad():
        raw = network.cpu().eval()(network.encode(list(shop.dev["sentence"])))
    if len(raw) >= ENOUGH_ROWS:
        main = torch.tensor((shop.dev["source"] == shop.dev["source"].min()).to_numpy())
        return calibrate(shop.recipe, raw, shop.dev_labels, main)
    if shop.start and shop.start.classes == shop.data.classes:
        return shop.start.calibration
    return Calibration(review_below=LEAST_BAR)


def _card(shop: Workshop) -> Card:
    recipe, start = shop.recipe, shop.start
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


def save(shop: Workshop, network: Network, output: Path) -> ChunkModel:
    """Bake, calibrate, write the bundle, and describe it on its card."""
    recipe = shop.recipe
    if isinstance(network.ansatz, TreeAnsatz) and isinstance(network.ansatz.table, Lexicon):
        network.ansatz.table = network.ansatz.table.baked()
    calibration = fit_calibration(shop, network)
    settings = Settings(
        ansatz=recipe.ansatz,
        head=recipe.head,
        max_words=shop.reader.max_words,
        calibration=calibration,
        vocabulary=network.ansatz.vocabulary,
    )
    save_chunk_model(output, network, shop.reader, settings, shop.data.classes, _card(shop))
    model = ChunkModel(open_bundle(output))
    model.bundle.write_card(describe(model, recipe, shop.data))
    return ChunkModel(open_bundle(output))


def train(
    recipe: Recipe,
    output: Path,
    data: Path = Path(),
    work: Path | None = None,
    device: str = "cpu",
    report: Report = quiet,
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
        shop = prepare(recipe, data, folder, device, report)
        network = build_network(shop).to(device)
        # The tensors are too small for threads to help, and one thread sums in one order.
        torch.set_num_threads(1)
        checkpoint = checkpoint_path(shop, folder)
        fit_network(shop, network, checkpoint, report)
        model = save(shop, network, output)
    finally:
        torch.set_num_threads(threads)
    checkpoint.unlink(missing_ok=True)
    if folder.is_dir() and not any(folder.iterdir()):
        folder.rmdir()
    return model
