"""The test for curved dependence."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import andrey
from andrey.data import simulate
from andrey.independence.rcot import RandomFeatureTest


def p_value(*columns):
    values = stats.zscore(np.column_stack(columns), nan_policy="omit")
    return math.exp(RandomFeatureTest(values).log_p(0, 1, range(2, len(columns))))


@pytest.mark.parametrize("size", range(4))
def test_p_values_are_uniform_under_independence(size):
    rng, found = np.random.default_rng(size), []
    for _ in range(200):
        given = rng.normal(size=(size, 300))
        x, y = np.cos(given).sum(axis=0), np.abs(given).sum(axis=0)
        found.append(p_value(x + rng.normal(size=300), np.exp(y + rng.normal(size=300)), *given))
    assert stats.kstest(found, "uniform").pvalue > 0.001


def test_it_sees_what_correlation_cannot():
    x, z, noise = np.random.default_rng(0).normal(size=(3, 500))
    assert p_value(x, x * x + noise) < 1e-6
    assert p_value(x, x * noise) < 1e-3
    assert p_value(x, z) > 0.05


def test_it_sees_a_curved_collider():
    draws = np.random.default_rng(0).normal(size=(40, 3, 500))
    found = [p_value(x, z, x * x + z * z + 0.3 * noise) for x, z, noise in draws]
    assert np.quantile(found, 0.8) < 1e-3
    assert max(found) < 0.01


def test_only_ranks_and_complete_rows_matter():
    z, a, b = np.random.default_rng(1).exponential(size=(3, 400))
    x, y = np.sin(z) + a, z + b
    expected = p_value(x, y, z)
    assert p_value(np.exp(x)[::-1], -1e6 * y[::-1], -(z[::-1] ** 3)) == pytest.approx(expected)
    gappy = np.where(np.arange(400) < 100, np.nan, x)
    assert p_value(gappy, y, z) == pytest.approx(p_value(x[100:], y[100:], z[100:]), abs=0.15)


@pytest.mark.parametrize("method", ["pc", "fci", "gfci"])
def test_searches_find_curved_edges_in_any_column_order(method):
    dataset = simulate("nonlinear_anm_er", d=8, n=600, seed=5)
    result = andrey.fit(dataset.data, method=method, indep_test="rcot")
    curved, linear = (
        andrey.metrics.score(one, dataset.truth)["skeleton_recall"]
        for one in (result, andrey.fit(dataset.data, method=method))
    )
    assert curved >= max(0.85, linear)
    again = andrey.fit(dataset.data.iloc[::-1, ::-1], method=method, indep_test="rcot")
    assert andrey.metrics.score(again, result)["shd_endpoint"] == 0


def test_it_refuses_what_is_not_rows_of_numbers():
    frame = simulate("nonlinear_anm_er", d=4, n=100).data
    with pytest.raises(andrey.InputError, match="'kind' is categorical"):
        andrey.pc(frame.assign(kind=pd.Series(["a", "b"] * 50)), indep_test="rcot")
    with pytest.raises(andrey.InputError, match="needs rows"):
        andrey.fit(frame.corr(), sample_size=100, method="pc", indep_test="rcot")


@pytest.mark.parametrize("alpha", [0.05, 0.003, 1e-5])
def test_the_rough_answer_is_on_the_side_of_the_exact_one(alpha):
    values = simulate("nonlinear_anm_er", d=25, n=300, degree=3).table.values
    test, rng, spared = RandomFeatureTest(values), np.random.default_rng(0), 0
    for _ in range(400):
        x, y, *given = rng.choice(25, rng.integers(2, 5), replace=False).tolist()
        (rough,) = test.log_ps([(x, y)], tuple(sorted(given)), alpha)
        exact = test.log_p(x, y, given)
        assert (rough > math.log(alpha)) == (exact > math.log(alpha))
        spared += rough != exact
    assert spared > 300
