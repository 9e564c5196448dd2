"""Seeded fuzzers for the readers. The tests run each briefly, and this runs one for longer:

python -m tests.fuzz numbers|chunks|records|bundles MINUTES
"""

import json
import math
import random
import shutil
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from functools import cache
from itertools import count
from pathlib import Path

import qnlp_core
from qnlp_core.assets import BUNDLES
from qnlp_core.audit.records import read_stored
from qnlp_core.audit.replay import verify_record
from qnlp_core.audit.report import report_html
from qnlp_core.audit.sources import Sources
from qnlp_core.errors import LensError
from qnlp_core.explain.interventions import FAMILIES
from qnlp_core.language.ccg import derivation
from qnlp_core.language.text import has_words
from qnlp_core.models.bundle import MANIFEST, open_bundle, writing_bundle
from qnlp_core.verification import verify
from tests.samples import ROOT, TEXTS

load = cache(qnlp_core.load)
NUMBER_PARTS = [
    *"0123456789.,-+()$€£%:/ \n−٣²½",
    *"000 1e9 eur us$ rs. mn bn m k cents bps pct minus negative loss profit from to than".split(),
    *("per cent", "compared with", "9" * 40, "2019", "\u00a0", "\u200b"),
]
TEXT_PARTS = [
    *NUMBER_PARTS,
    *"u.s. inc as n't 's wo é \u0301 ß İ ſ ǅ Ⅷ < > @ & _ ; — ? ! \"".split(),
    *"http://a a@b.c $AB 🚀 ঋ".split(),
    *("due to", "as expected", "is expected to", "\0", "\r\n", "\u202e"),
    *" ".join(TEXTS).split(),
]
ODD_VALUES = [None, True, -1, 0, 99, 10**30, 0.5, 1e308, -1e308, math.nan, "", "x", "(", "\ud800"]
ODD_VALUES += [[], {}, [[]], [""], [0]]


def jumble(rng, parts, most):
    chosen = rng.choices(parts, k=rng.randint(1, most))
    return "".join(part + rng.choice(["", " ", " "]) for part in chosen)


def mutated_bytes(rng, data):
    at, size = rng.randrange(len(data) + 1), rng.choice([0, 1, 1, 20, len(data)])
    start = rng.randrange(len(data) + 1)
    new = rng.choice([b"", rng.randbytes(1), rng.randbytes(9), data[start : start + 30]])
    return data[:at] + new + data[at + size :]


def mutated_json(rng, data):
    inside = whole = json.loads(data)
    while True:
        key = rng.choice(list(inside) if isinstance(inside, dict) else range(len(inside)))
        if not (isinstance(inside[key], dict | list) and inside[key] and rng.random() < 0.85):
            break
        inside = inside[key]
    if (draw := rng.random()) < 0.2:
        del inside[key]
    elif draw < 0.5 and isinstance(inside[key], int | float):
        inside[key] += rng.choice([-1, 1, 2])
    else:
        inside[key] = rng.choice(ODD_VALUES)
    return json.dumps(whole).encode()


def numbers(rng, _):
    """A number in any usual style has its value, and a jumble has none that is not finite."""
    reader = load().model.reader
    value = rng.choice([1, -1]) * rng.randint(1, 10 ** rng.randint(1, 11)) / 100
    digits = f"{abs(value):,.2f}".translate(
        str.maketrans(rng.choice([{}, {",": ""}, {",": " "}, {",": ".", ".": ","}]))
    )
    scale, factor = rng.choice([("", 1), ("m", 1e6), (" mn", 1e6), (" billion", 1e9)])
    sign = rng.choice("-−") if value < 0 else ""
    style = rng.choice(["{s}${d}", "EUR {s}{d}", "eur{s}{d}", "{s}{d} euros", "{s}{d}"])
    text = f"It was {style.format(s=sign, d=digits + scale)}{rng.choice(['', '.', ', it said'])}"
    (number,) = [token.number for token in reader.tokenise(text) if token.number]
    assert math.isclose(number.value, value * factor), text
    tokens = reader.tokenise(text := jumble(rng, NUMBER_PARTS, 16))
    for start, end, _, number, *_ in tokens:
        if number:
            assert start <= number.digits[0] < number.digits[1] <= end, text
            assert number.value is None or math.isfinite(number.value), text
    assert len(reader.rewrite(text, tokens, ["NN"] * len(tokens))) == len(tokens)


def chunks(rng, _):
    """Chunks cover the typed words in order, and all that is built on them holds."""
    lens = load(rng.choice(["default", "default", "paper-mean"]))
    text = jumble(rng, TEXT_PARTS, rng.choice([4, 15, 60]))
    if rng.random() < 0.2:
        text += "".join(chr(rng.choice([rng.randrange(0xD800), 32])) for _ in range(9))
    if not has_words(text):
        return
    sentence = lens.model.reader.read(text)
    edges = [0, *(at for word in sentence.words for at in (word.start, word.end)), len(text)]
    assert edges == sorted(edges) and all(word.text for word in sentence.words), text
    gaps = zip(edges[::2], edges[1::2], strict=True)
    assert not any(has_words(text[start:end]) for start, end in gaps), text
    for chunk in sentence.chunks:
        assert len(derivation(chunk).leaves()) == len(chunk.words) <= lens.model.reader.max_words
    assert all(map(has_words, lens.sentences(text))), text
    if rng.random() < 0.2:
        assert not verify_record(lens.explain(text), lens.model).differences, text
        lens.intervene(text, rng.choice(list(FAMILIES))).metrics()


_sources = cache(Sources)


@cache
def _originals():
    lens, text = load(), "Sales rose to $5 mn from $4 mn, but Zorb's costs did not fall."
    made = [lens.explain(text), lens.explain(text, backend="shots")]
    page = report_html(made[:1], lens.card)
    return [*((r, r.to_json().encode()) for r in made), (made[0], page.encode())]


def records(rng, folder):
    """A changed record is refused, fails to verify, gets a note, or says what it said before."""
    original, data = rng.choice(_originals())
    for _ in range(rng.choice([1, 1, 3])):
        with suppress(ValueError, IndexError, TypeError):  # no longer JSON
            data = rng.choice([mutated_json, mutated_json, mutated_bytes])(rng, data)
    (folder / "record").write_bytes(data)
    with suppress(LensError):
        stored = read_stored(folder / "record")
        outcome = verify(stored, _sources())
        for record in [] if outcome.differences else stored.records:
            assert record.label == original.label
            assert record.reason == original.reason or outcome.notes
            assert math.isclose(record.score.value, original.score.value, abs_tol=1e-6)


def bundles(rng, folder):
    """A changed file is refused. Under fresh checksums it is refused, or gives a sound answer."""
    source = open_bundle(rng.choice([ROOT / "tests/fixtures/bundle-1", BUNDLES / "kernel-en"]))
    resealed, place = rng.random() < 0.5, folder / "bundle"
    names = [name for name in source.manifest.files if not (resealed and "/" in name)]
    name = rng.choice([*names, "card.json"] if resealed else [*names, MANIFEST, "card.json"])
    before = (source.folder / name).read_bytes()
    as_json = name.endswith(".json") and "/" not in name and rng.random() < 0.7
    after = (mutated_json if as_json else mutated_bytes)(rng, before)
    shutil.rmtree(place, ignore_errors=True)
    if resealed:
        manifest = source.manifest
        with writing_bundle(place, manifest.family, manifest.classes, source.card) as draft:
            shutil.copytree(source.folder, draft, dirs_exist_ok=True)
            (draft / name).write_bytes(after)
    else:
        shutil.copytree(source.folder, place)
    (place / name).write_bytes(after)
    with suppress(LensError):
        model = qnlp_core.load(place)
        assert resealed or name in (MANIFEST, "card.json") or after == before, name
        model.predict(["Sales rose to $5 from $4, thanks"])
        assert math.isclose(sum(model.explain("Thanks, sales rose").probabilities.values()), 1)


FUZZERS = {fuzzer.__name__: fuzzer for fuzzer in (numbers, chunks, records, bundles)}


def main(name, minutes):
    """Print each place of failure once, with the seed that repeats it."""
    deadline, seen = time.monotonic() + 60 * float(minutes), set()
    with tempfile.TemporaryDirectory() as folder:
        for seed in count():
            if time.monotonic() > deadline:
                break
            try:
                FUZZERS[name](random.Random(seed), Path(folder))
            except Exception as error:
                place = traceback.extract_tb(error.__traceback__)[-1]
                if (where := f"{place.filename}:{place.lineno}") not in seen:
                    print(f"seed {seed}: {where}: {error!r:.300}", flush=True)
                seen.add(where)
    print(f"{seed:,} rounds of {name}, {len(seen)} place(s) of failure")
    return bool(seen)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
