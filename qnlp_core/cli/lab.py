"""Commands for research: `qnlp sweep`, `qnlp fuse`, and two of `qnlp reproduce`."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from qnlp_core.backends.options import EXACT, FREE, Sampling
from qnlp_core.cli.reading import read_sentence
from qnlp_core.cli.studies import File, Output, Split, emit, labelled_rows
from qnlp_core.cli.terminal import Model, Text, progress_bar, show, tell
from qnlp_core.errors import OptionError

if TYPE_CHECKING:
    from qnlp_core.studies.sweep import Grid, Submit, SweepRun

Data = Annotated[Path | None, Option(help="The folder of the recipes' data files.")]
Seeds = Annotated[int, Option(min=1, help="How many seeds each model is trained with.")]
Scheduler = Annotated[str | None, Option(help="The address of a Dask scheduler.")]
HeldOut = Annotated[Literal["dev", "test"], Option(help="The split to report on.")]


def _trained(
    sources: list[str],
    grid: "Grid",
    seeds: int,
    output: Path,
    data: Path | None,
    scheduler: str | None,
) -> "list[SweepRun]":
    from qnlp_core.batch.cluster import cluster
    from qnlp_core.studies.sweep import plan_sweep, run_sweep
    from qnlp_core.training.recipe import recipe_for

    found = {source: recipe_for(source, Path(Path(source).stem)) for source in sources}
    recipes = {name: (recipe, data or folder) for name, (recipe, folder) in found.items()}
    runs = plan_sweep(recipes, grid, seeds, output)
    tell(f"{len(runs):,} runs, of which {sum(run.done for run in runs):,} are done.")
    with ExitStack() as stack:
        submit: Submit = stack.enter_context(cluster(scheduler))[0] if scheduler else partial
        run_sweep(runs, submit, stack.enter_context(progress_bar()))
    return runs


def sweep(
    sources: Annotated[
        list[str], Argument(metavar="RECIPE_OR_FILE...", help="Recipes, or labelled files.")
    ],
    output: Annotated[Path, Option(help="The folder for the runs and the tables.")],
    settings: Annotated[
        list[str] | None,
        Option("--set", help="A recipe's field and the values to try: schedule.epochs=4,8."),
    ] = None,
    seeds: Seeds = 3,
    split: HeldOut = "dev",
    data: Data = None,
    scheduler: Scheduler = None,
) -> None:
    """Train a grid of recipes and seeds, and tabulate it. Run it again to resume after a kill."""
    from qnlp_core.files.atomic import write_bytes, write_text
    from qnlp_core.files.export import frame_csv, frame_latex
    from qnlp_core.studies.sweep import read_grid, run_table, sweep_table

    runs = _trained(sources, read_grid(settings or []), seeds, output, data, scheduler)
    table = sweep_table(runs, split)
    emit({f"Scores on the {split} rows, with 95% intervals": table}, None)
    write_bytes(output / "results.csv", frame_csv(table))
    write_text(output / "results.tex", frame_latex(table))
    write_bytes(output / "runs.csv", frame_csv(run_table(runs)))
    tell(f"Wrote results.csv, results.tex and runs.csv in {output}.")


def fuse(
    text: Text,
    model: Annotated[str, Option(help="The folder of a model with the fused head.")],
    backend: Annotated[str, Option(help=f"One of: {', '.join(FREE)}.")] = EXACT,
    shots: Annotated[int, Option(help="Shots in each of the three bases.")] = 1000,
    seed: int = 0,
) -> None:
    """Run a whole sentence as one circuit, whose one output qubit gives the verdict."""
    text, sampling = read_sentence(text), Sampling(backend, shots, seed)
    if backend not in FREE:
        raise OptionError(f"{backend} costs money. Choose from: {', '.join(FREE)}.")

    import numpy as np

    import qnlp_core
    from qnlp_core.backends.devices import device
    from qnlp_core.backends.packing import compiled_circuit, price
    from qnlp_core.explain.fused import FusedSentence

    lens = qnlp_core.load(model)
    whole = FusedSentence.of(reading := lens.read(text).chunked)
    with progress_bar() as progress:
        found = whole.measure(sampling, progress)
    vectors = {EXACT: whole.circuits.bloch[0]} | ({backend: found.bloch[0]} if found else {})
    for name, bloch in vectors.items():
        probabilities = whole.probabilities(bloch)
        at = reading.model.calibration.decide(probabilities)
        vector = ", ".join(f"{value:+.2f}" for value in bloch)
        show(f"{name}: {lens.classes[at]}, {probabilities[at]:.1%}, from the qubit ({vector})")
    if found:
        show(f"The measured vector has standard errors of up to {found.errors.max():.3f}.")
    (circuit,) = whole.circuits.circuits
    cost = price([whole.circuits.requests(np.full((1, 3), shots))], device(sampling.device))
    show(
        f"One circuit joins {len(reading.texts)} chunk(s). Its {circuit.shape.qubits} qubit(s) fit "
        f"on {compiled_circuit(circuit).n_qubits} by reuse, and {shots:,} shots in each basis cost "
        f"{cost:,.2f} HQC on {sampling.device}."
    )


def quantum(
    file: File, model: Model = "default", split: Split = "test", output: Output = None
) -> None:
    """Entanglement and purity, and accuracy under dephasing and weaker entangling gates."""
    from qnlp_core.models.loading import load_chunk_model
    from qnlp_core.studies.quantum import quantum_tables
    from qnlp_core.studies.readings import read_labelled_rows

    readings, rows = read_labelled_rows(load_chunk_model(model), labelled_rows(file, split))
    with progress_bar() as progress:
        tables = quantum_tables(readings, list(rows["label"]), progress)
    emit(tables, output)


def fusion(
    source: Annotated[
        str, Argument(metavar="RECIPE_OR_FILE", help="What both models are trained by.")
    ] = "fused",
    work: Annotated[Path, Option(help="Where the trained models are kept.")] = Path("work"),
    data: Data = None,
    seeds: Seeds = 3,
    split: HeldOut = "test",
    sentences: Annotated[int, Option(min=1, help="How many are explained and priced.")] = 150,
    scheduler: Scheduler = None,
    output: Output = None,
) -> None:
    """The fused head beside the additive one: accuracy, faithfulness and price."""
    from qnlp_core.models.loading import load_chunk_model
    from qnlp_core.studies.fusion import FUSED, fusion_tables
    from qnlp_core.studies.readings import read_labelled_rows
    from qnlp_core.studies.sweep import sweep_table
    from qnlp_core.training.data import load_data

    runs = _trained([source], {"head": ["additive", FUSED]}, seeds, work, data, scheduler)
    tables = {f"Scores on the {split} rows": sweep_table(runs, split).drop(columns="recipe")}
    rows = load_data(runs[0].recipe, runs[0].data).split(split)
    rows = rows.sample(min(sentences, len(rows)), random_state=0)
    readings = {
        run.recipe.head: read_labelled_rows(load_chunk_model(run.bundle), rows)[0]
        for run in runs[::seeds]
    }
    with progress_bar() as progress:
        tables |= fusion_tables(readings, progress)
    emit(tables, output)
