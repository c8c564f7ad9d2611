"""Every analysis, on tables with gaps, with columns that are left out, and without rows."""

import numpy as np
import pytest
from plain_effects import collider_table

import andrey
from andrey import InputError
from andrey.data import load_dataset, select

QUESTION = {"cause": "x0", "outcome": "x3"}


@pytest.fixture
def collider():
    return collider_table()


@pytest.fixture
def untidy(collider):
    gaps = np.random.default_rng(0).random(collider.shape) < 0.08
    rare = np.where(np.arange(600) < 14, collider.x0[::-1], np.nan)
    names = [f"person {k}" for k in range(600)]
    return collider.mask(gaps).assign(id=range(600), name=names, kind="same", rare=rare)


def test_gaps_and_columns_that_are_left_out(untidy):
    out = andrey.bootstrap(untidy, resamples=10)
    assert out.metadata["stability"]["fitted"] == 10
    assert out.frequency("x0", "x2", "-->") >= 0.9
    assert {name for edge in out.edges for name in edge[:3:2]}.isdisjoint(["id", "name", "kind"])

    checked = andrey.check(out, untidy)
    assert checked.passed
    assert checked.evidence("x2", "x3").rows == len(untidy[["x2", "x3"]].dropna())
    low, high = andrey.effect(out, untidy, **QUESTION).interval
    assert 0.2 < low < 0.4 < high < 0.6
    with pytest.raises(InputError, match="left out"):
        andrey.effect(out, untidy, cause="id", outcome="x3")

    assert andrey.independence_test(out, untidy).tests.significant.all()
    assert andrey.graph_score(out, untidy) == pytest.approx(out.metadata["score"])
    network, rows = andrey.fit_parameters(out, untidy), untidy[["x2", "x3"]].dropna()
    assert set(network.nodes) == {"x0", "x1", "x2", "x3", "rare"}
    assert network.nodes["x3"].coefficients["x2"] == pytest.approx(np.polyfit(*rows.T.values, 1)[0])


def test_a_categorical_table_with_gaps():
    asia = load_dataset("asia", n=1500, categorical=True)
    data = asia.data.mask(np.random.default_rng(0).random(asia.data.shape) < 0.05)
    out = andrey.bootstrap(data, resamples=4)
    assert out.frequency("smoke", "bronc") == 1
    assert out.edges == andrey.bootstrap(data[::-1], resamples=4).edges
    assert andrey.check(asia.truth, data).passed
    shares = andrey.fit_parameters(asia.truth, data).nodes["smoke"].probabilities
    assert sorted(shares) == pytest.approx(sorted(data.smoke.value_counts(normalize=True)))


def test_a_covariance_matrix_serves_whatever_needs_no_rows(collider):
    summary, out = select(collider.cov(), sample_size=600), andrey.fit(collider)
    own, full = (andrey.effect(out, data, **QUESTION).estimates[0] for data in (summary, collider))
    assert own.value == pytest.approx(full.value)
    assert own.standard_error == pytest.approx(full.standard_error, rel=0.1)
    own, full = (andrey.check(out, data).evidence("x0", "x3") for data in (summary, collider))
    assert own.p_value == pytest.approx(full.p_value)
    for analysis in (andrey.bootstrap, andrey.fit_parameters):
        with pytest.raises(InputError, match="needs the rows"):
            analysis(out, summary)


def test_a_code_for_gaps_is_not_taken_for_a_number_later(collider):
    collider.loc[:30, "x3"] = 0.0
    out = andrey.bootstrap(collider, missing=0, resamples=4)
    del out.metadata["plan"]  # as version 0.1 stored it
    with pytest.raises(InputError, match="more gaps in 'x3'"):
        andrey.effect(out, collider, **QUESTION)
    assert andrey.effect(out, select(collider, missing=0), **QUESTION).estimates[0].rows == 569


@pytest.mark.parametrize("damage", [{"categorical": 5}, {"params": {"knowledge": {"tier": []}}}])
def test_damaged_metadata_are_refused(collider, damage):
    out = andrey.StructureOutput(andrey.fit(collider).structure, None, damage)
    with pytest.raises(InputError, match="not as a method wrote them"):
        andrey.check(out, collider)


def test_a_result_on_ranks_is_checked_on_ranks(collider):
    out, ranked = andrey.fit(np.exp(collider), transform="rank"), select(collider, transform="rank")
    assert andrey.check(out, np.exp(collider)).edges == andrey.check(out, ranked).edges
    own_units = andrey.effect(None, np.exp(collider), adjust=[], **QUESTION).estimate
    for data in (np.exp(collider), select(np.exp(collider), transform="rank")):
        assert andrey.effect(out, data, adjust=[], **QUESTION).estimate == pytest.approx(own_units)
    assert andrey.effect(out, np.exp(collider), bootstrap=4, **QUESTION).step == 1
