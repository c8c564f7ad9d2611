"""Counts and sampling weights."""

import numpy as np
import pandas as pd
import pytest

import andrey
from andrey import InputError


def admissions(seed=0, rows=4000):
    rng = np.random.default_rng(seed)
    sex = rng.random(rows) < 0.5
    field = np.where(sex, rng.choice(3, rows, p=[0.6, 0.3, 0.1]), rng.choice(3, rows))
    admitted = rng.random(rows) < np.array([0.7, 0.4, 0.1])[field]
    return pd.DataFrame(
        {"sex": np.where(sex, "m", "f"), "field": np.array([*"abc"])[field], "admitted": admitted}
    )


def tallied(frame):
    counts = frame.value_counts().rename("Freq").reset_index()
    return counts.assign(rownames=np.arange(1, len(counts) + 1))


@pytest.mark.parametrize("method", ["auto", "pc", "hc"])
def test_counts_give_what_their_rows_give(method):
    frame = admissions()
    counts = tallied(frame)
    ours = andrey.bootstrap(counts, counts="Freq", method=method, resamples=6)
    theirs = andrey.bootstrap(frame, method=method, resamples=6)
    assert len(ours.structure.edges()) == 2
    assert ours.structure == theirs.structure
    assert ours.edges == theirs.edges
    question = {"cause": "sex", "outcome": "admitted"}
    assert andrey.effect(ours, counts, **question).interval == pytest.approx(
        andrey.effect(theirs, frame, **question).interval
    )


def test_an_untold_table_of_counts_names_the_option():
    counts = tallied(admissions())
    with pytest.raises(InputError, match="counts='Freq'"):
        andrey.fit(counts)
    assert "counts='people'" in str(andrey.fit(counts.rename(columns={"Freq": "people"})))
    assert "counts=" not in str(andrey.fit(counts, continuous=["Freq"]))


@pytest.mark.parametrize("role", ["counts", "weights"])
@pytest.mark.parametrize(("value", "reason"), [(-1, "holds -1"), (np.nan, "has a gap")])
def test_negative_or_missing_amounts_are_refused(role, value, reason):
    counts = tallied(admissions()).astype({"Freq": float})
    counts.loc[2, "Freq"] = value
    with pytest.raises(InputError, match=f"row 3 of 'Freq' {reason}"):
        andrey.fit(counts, **{role: "Freq"})


def surveyed(seed, kind):
    """Independent a and b, sampled so that they agree, with the weights that undo that."""
    rng = np.random.default_rng(seed)
    a, b, noise = rng.normal(size=(3, 8000))
    chance = np.where(a * b > 0, 0.6, 0.2)
    frame = pd.DataFrame({"a": a, "b": b, "c": a + b + noise, "w": 7 / chance})
    frame = frame[rng.random(len(frame)) < chance]
    cut = {"numbers": [], "categories": ["a", "b", "c"], "mixed": ["a"], "gaps": []}[kind]
    if kind == "gaps":
        frame = frame.assign(c=frame.c.mask(rng.random(len(frame)) < 0.05))
    return frame.assign(**{name: frame[name] > 0 for name in cut})


@pytest.mark.parametrize("kind", ["numbers", "categories", "mixed", "gaps"])
@pytest.mark.parametrize("method", ["auto", "pc"])
def test_weights_undo_a_biased_sample(method, kind):
    frame = surveyed(0, kind)
    truth = {("a", "-->", "c"), ("b", "-->", "c")}
    assert set(andrey.fit(frame, method=method, exclude=["w"]).structure.edges()) != truth
    result = andrey.fit(frame, method=method, weights="w")
    assert set(result.structure.edges()) == truth
    assert f"worth {round(frame.w.sum() ** 2 / (frame.w**2).sum()):,}" in str(result)
    assert andrey.bootstrap(result, frame, resamples=6).frequency("a", "b") < 0.5


def test_large_weights_are_no_evidence():
    rng = np.random.default_rng(0)
    numbers = pd.DataFrame(rng.normal(size=(500, 8)))
    weights = 1e6 * rng.lognormal(0, 0.7, 500)
    for frame in (numbers, numbers > 0):
        assert len(andrey.fit(frame.assign(w=weights), weights="w").structure.edges()) <= 1
        equal = andrey.boss(frame.assign(w=1e6), weights="w", lambda_value=0.2)
        assert equal.structure == andrey.boss(frame, lambda_value=0.2).structure


def test_what_cannot_weigh_says_so():
    for keywords in ({"method": "direct_lingam"}, {"method": "pc", "indep_test": "rcot"}):
        with pytest.raises(InputError, match="does not take weights="):
            andrey.fit(surveyed(0, "numbers"), weights="w", **keywords)
