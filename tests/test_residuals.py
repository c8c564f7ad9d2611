import numpy as np
import plain
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from andrey.data import simulate
from andrey.scores.interface import NO_GAPS
from andrey.statistics.factors import fitted_afresh, leading_components
from andrey.statistics.residuals import absent_gains, causal_order, regressions, residuals

VALUES = stats.zscore(simulate("factors", d=8, n=200).table.values)
CORRELATION = np.corrcoef(VALUES.T)
DAGS = st.tuples(*(st.sets(st.integers(y + 1, 8)).map(lambda s: sorted(s - {8})) for y in range(8)))


@given(DAGS)
def test_regressions_agree_with_least_squares(dag):
    fitted = regressions(CORRELATION, dag)
    left = residuals(VALUES.T, fitted)
    for y, parents in enumerate(dag):
        slopes = np.linalg.lstsq(VALUES[:, parents], VALUES[:, y])[0]
        assert fitted.slopes[fitted.children == y] == pytest.approx(slopes)
        assert left[y] == pytest.approx(VALUES[:, y] - VALUES[:, parents] @ slopes)
    assert fitted.left == pytest.approx(left.var(axis=1))


@given(DAGS)
def test_each_absent_edge_gains_what_a_regression_with_it_would(dag):
    order = causal_order(dag)
    expected = [
        plain.family_bic(VALUES, y, dag[y], 0) - plain.family_bic(VALUES, y, [*dag[y], x], 0)
        for place, y in enumerate(order)
        for x in order[:place]
        if x not in dag[y]
    ]
    found = absent_gains(CORRELATION, dag, 200, NO_GAPS, np.zeros(8, bool))
    assert sorted(found.gains) == pytest.approx(sorted(expected), abs=1e-7)
    assert found.share == 1


@given(DAGS)
def test_the_cost_of_factors_is_that_of_the_covariances_that_they_imply(dag):
    fit = fitted_afresh(CORRELATION, dag, 2, 200, 5)
    paths = np.linalg.inv(np.eye(8) - fit.slopes.times(np.eye(8)))
    implied = paths @ (fit.loadings @ fit.loadings.T + np.diag(fit.noise)) @ paths.T
    cost = np.linalg.slogdet(implied)[1] + np.trace(np.linalg.solve(implied, CORRELATION))
    assert fit.cost == pytest.approx(cost)
    assert fit.total == pytest.approx(paths @ fit.loadings)


def test_the_leading_components_of_a_wide_table_are_the_first_of_all():
    correlation = np.corrcoef(simulate("factors", d=320, n=400).table.values.T)
    variances, axes = leading_components(correlation, 5)
    assert variances == pytest.approx(np.linalg.eigvalsh(correlation)[:-6:-1])
    assert correlation @ axes == pytest.approx(axes * variances, abs=1e-5)
