import random

import pytest

from tests.fuzz import FUZZERS

ROUNDS = {"numbers": 2000, "chunks": 150, "records": 150, "bundles": 20}


@pytest.mark.parametrize("name", FUZZERS)
def test_a_few_rounds_of_each_fuzzer_hold(name, tmp_path):
    for seed in range(ROUNDS[name]):
        FUZZERS[name](random.Random(seed), tmp_path)
