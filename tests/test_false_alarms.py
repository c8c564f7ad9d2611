"""A quick version of the study of false alarms, at the shapes where each rule errs most."""

import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import andrey

alarms = runpy.run_path(str(Path(__file__).parents[1] / "qa/studies/false_alarms.py"))["alarms"]


@pytest.mark.parametrize(
    ("kind", "shape", "tables"),
    [
        ("normal", (60, 2000), 2),
        ("rounded", (30, 200), 50),
        ("grades", (8, 3), 200),
        ("exponential", (15, 5), 200),
        ("exponential", (30, 200), 30),
        ("exponential", (5000, 8), 10),
        ("likert", (8, 3), 100),
        ("likert", (30, 200), 20),
        ("lognormal", (300, 290), 10),
        ("prices", (30, 200), 20),
        ("sparse counts", (30, 200), 10),
        ("mostly zero", (30, 200), 10),
        ("rare flags", (30, 200), 10),
    ],
)
def test_sound_tables_raise_no_alarm(kind, shape, tables):
    found = alarms(kind, shape, tables)
    assert {rule: count for rule, count in found.items() if count > tables // 50} == {}


def test_the_faults_are_still_found_in_a_wide_table():
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.normal(size=(60, 400)))
    counts = pd.DataFrame(rng.poisson(5, (60, 400)))
    counts.loc[7, 3] = 999
    zones = pd.get_dummies(rng.integers(4, size=60), prefix="zone")
    for frame, said in [
        (pd.concat([noise, noise.sum().to_frame().T]), "row 61 holds totals"),
        (counts, "holds 999"),
        ((noise > 1).join(zones), "indicators of one category"),
        (noise.assign(copy=noise[5] * 3), "the same quantity"),
        (np.exp(1.5 * noise), "Strong skew"),
        (noise.mask((noise.index == 9)[:, None] & (noise.columns == 2), 45.3), "Far outliers"),
    ]:
        assert said in str(andrey.inspect(frame))


def test_the_long_tail_of_a_count_may_reach_99():
    counts = np.floor(np.exp(1.15 * np.random.default_rng(0).normal(size=(1000, 100)) + 0.3))
    counts[:, 0] = np.minimum(counts[:, 0], 30)
    counts[5, 0] = 99
    assert not andrey.inspect(counts).problems
    counts[5, 0] = 9999
    assert "holds 9999" in andrey.inspect(counts).problems[0]
