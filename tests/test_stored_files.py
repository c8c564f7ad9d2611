"""Files that version 0.1.0 wrote open whole. They must never be written again."""

import json
from pathlib import Path

import pandas as pd
import pytest

import andrey

STORED = Path(__file__).parent / "fixtures" / "0.1.0"
RESULTS = pytest.mark.parametrize("path", sorted(STORED.glob("*.json")), ids=lambda p: p.stem)
FARM = pd.read_csv(STORED / "farm.csv")


def is_part_of(stored, written):
    if isinstance(stored, dict):
        return all(key in written and is_part_of(v, written[key]) for key, v in stored.items())
    if isinstance(stored, list):
        return len(stored) == len(written) and all(map(is_part_of, stored, written))
    return stored == written


@RESULTS
def test_a_result_is_saved_again_with_nothing_lost(path):
    assert is_part_of(json.loads(path.read_text()), json.loads(andrey.load(path).render("json")))


@RESULTS
def test_a_result_serves_every_later_step(path):
    result = andrey.load(path)
    assert "crop" in str(result)
    assert len(result.edge_table()) == len(result.structure.edges())
    assert "price" in result._repr_svg_()
    assert andrey.check(result, FARM).passed
    again = andrey.bootstrap(result, FARM, resamples=4)
    assert again.structure == result.structure


def test_the_analyses_of_a_result_are_still_there():
    assert andrey.load(STORED / "bootstrap.json").frequency("crop", "price") == 1
    assert (andrey.load(STORED / "tested.json").tests.p_value < 1e-6).all()
