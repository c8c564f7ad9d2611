"""The level of the tests that count, on tables with nearly empty cells."""

import itertools
import math

import numba
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import andrey
from andrey.independence.categorical import contingency_test
from andrey.independence.pairings import ratio_moments
from andrey.statistics.codes import count_codes

BOTH = pytest.mark.parametrize("name", ["chisq", "gsq"])


def counting(codes, name):
    codes = np.vstack([codes, np.zeros(len(codes[0]), int)]).astype(np.int32)
    return contingency_test(count_codes(codes, codes.max(axis=1) + 1), name)


def p_of_table(cells, name):
    places = np.repeat(np.arange(cells.size), cells.ravel())
    return math.exp(counting(np.divmod(places, cells.shape[1]), name).log_p(0, 1, []))


@BOTH
@pytest.mark.parametrize(
    ("rows", "levels", "size", "decay", "least"),
    [
        (1000, 3, 2, 0.3, 0.035),
        (300, 20, 0, 0.85, 0.035),
        (3000, 5, 1, 0.2, 0.035),
        (200, 3, 3, 1.0, 0.025),
        (2000, 2, 2, 0.02, 0.02),
        (2000, 2, 0, 0.005, 0.0),
    ],
)
@pytest.mark.slow
def test_skewed_tables_keep_their_level_far_into_the_tail(name, rows, levels, size, decay, least):
    rng, shares = np.random.default_rng(0), decay ** np.arange(levels)
    codes = rng.choice(levels, (120 + size, rows), p=shares / shares.sum())
    if size:
        codes[:120] = np.where(rng.random((120, rows)) < 0.3, codes[120], codes[:120])
    test, others = counting(codes, name), range(120, 120 + size)
    p = np.exp([test.log_p(x, y, others) for x, y in itertools.combinations(range(120), 2)])
    assert least < np.mean(p < 0.05) < 0.06
    assert np.mean(p < 0.001) < 0.002


@BOTH
@given(st.integers(0, 6), st.integers(1, 12), st.integers(1, 12), st.integers(100, 3000))
def test_two_rare_flags_get_fishers_exact_test(name, both, first, second, neither):
    cells = np.array([[neither, first], [second, both]])
    expected = stats.fisher_exact(cells).pvalue
    if expected > 1e-12:
        assert p_of_table(cells, name) == pytest.approx(expected, rel=1e-5)


@BOTH
def test_well_filled_tables_get_the_chi_square(name):
    rng, power = np.random.default_rng(0), 1 if name == "chisq" else 0
    for _ in range(30):
        cells = rng.poisson(12, rng.integers(2, 5, 2))
        expected = stats.chi2_contingency(cells, correction=False, lambda_=power)
        assert p_of_table(cells, name) == pytest.approx(expected.pvalue, rel=1e-4, abs=1e-6)


@numba.njit
def moments(heights, widths):
    sizes = np.arange(heights.sum() + 1)
    terms = 2 * sizes * np.log(np.maximum(sizes, 1))
    return ratio_moments(heights, widths, heights.sum(), terms, np.empty(len(widths)))


@pytest.mark.parametrize(
    ("heights", "widths"),
    [([990, 10], [985, 10, 5]), ([5, 4, 3], [6, 6]), ([70, 20, 10], [50, 30, 15, 5])],
)
def test_the_moments_agree_with_random_pairings(heights, widths):
    tables = stats.random_table(heights, widths).rvs(40_000, random_state=0)
    expected = np.outer(heights, widths) / sum(heights)
    ratios = 2 * (tables * np.log(np.maximum(tables, 1) / expected)).sum(axis=(1, 2))
    mean, variance = moments(np.array(heights), np.array(widths))
    assert mean == pytest.approx(ratios.mean(), rel=0.02)
    assert variance == pytest.approx(ratios.var(), rel=0.2)


@BOTH
def test_matched_pairs_show_no_dependence_of_themselves(name):
    rng = np.random.default_rng(0)
    codes = np.vstack([rng.integers(2, size=(2, 6000)), np.arange(6000) // 2])
    assert counting(codes, name).log_p(0, 1, [2]) > math.log(0.01)


def test_pc_links_rare_flags_no_more_often_than_alpha_allows():
    flags = np.random.default_rng(0).random((2000, 100)) < 0.005
    frame = pd.DataFrame(flags).assign(echo=flags[:, 0] | flags[:, 1])
    result = andrey.pc(frame)
    found = result.structure.skeleton()
    assert {frozenset(("0", "echo")), frozenset(("1", "echo"))} <= found
    assert len(found) - 2 < result.metadata["params"]["alpha"] * 4950
