import numba
import numpy as np
import plain
import pytest
from hypothesis import given
from hypothesis import strategies as st

from andrey.data import simulate
from andrey.scores.gaussian import gaussian_bic
from andrey.scores.interface import family_cost, scan_additions, scan_removals, scan_targets

VALUES = simulate("linear_gauss_er", d=7, n=90, degree=3, weights=(0.2, 1)).table.values
# One score for all examples, so that each meets the work that the one before left behind.
SCORE = gaussian_bic(np.corrcoef(VALUES.T), 90, 2 * np.log(90), 6)


@numba.njit
def ask(score, y, parents, merits, gains, costs):
    scan_additions(score, y, parents, merits)
    scan_targets(score, parents, costs)
    return family_cost(score, y, parents), scan_removals(score, y, parents, gains)


def answers(score, y, parents):
    merits, gains, costs = np.empty((3, len(score.correlation)))
    return *ask(score, y, np.array(parents, int), merits, gains, costs), merits, gains, costs


def expected(y, parents):
    return plain.family_bic(VALUES, y, parents, 2)


@given(st.permutations(range(7)), st.integers(0, 6))
def test_every_operation_agrees_with_regression(order, size):
    y, parents, others = order[0], order[1 : size + 1], order[size + 1 :]
    cost, cost_again, merits, gains, costs = answers(SCORE, y, parents)
    assert [cost, cost_again] == pytest.approx([expected(y, parents)] * 2, abs=1e-8)
    assert gains[:size] == pytest.approx([cost - expected(y, set(parents) - {x}) for x in parents])
    assert costs[others] == pytest.approx([expected(x, parents) for x in others], abs=1e-8)
    falls = np.array([cost - expected(y, [*parents, x]) for x in others])
    assert np.array_equal(merits[others] > 0, falls > 0)
    assert np.array_equal(merits[others].argsort(), falls.argsort())
    assert np.all(merits[[y, *parents]] == -np.inf)


def test_singular_families_give_no_nan():
    copies = gaussian_bic(np.ones((4, 4)), 50, 4.0, 3)
    cost, cost_again, merits, gains, costs = answers(copies, 0, [1, 2])
    assert np.isfinite([cost, cost_again, *gains[:2], *costs]).all()
    assert np.all(merits == -np.inf)
