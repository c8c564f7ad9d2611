import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lingam_plain import NOISES, residuals
from scipy import stats

from andrey import InputError
from andrey.independence.hsic import embed, hsic_test, log_tail, residual_hsic_test


def centred_kernel(x):
    bandwidth = max(stats.iqr(x), np.abs(x - np.median(x)).mean()) / 2
    kernel = np.exp(-0.5 * (np.subtract.outer(x, x) / bandwidth) ** 2)
    return kernel - kernel.mean(axis=0) - kernel.mean(axis=1)[:, None] + kernel.mean()


@pytest.mark.parametrize("noise", ["uniform", "gaussian", "exponential"])
@pytest.mark.parametrize("link", [0, 0.5])
def test_the_statistic_is_that_of_the_full_kernel_matrices(noise, link):
    x, y = NOISES[noise](np.random.default_rng(3), (2, 401))
    y += link * x**2
    full = np.sum(centred_kernel(x) * centred_kernel(y)) / len(x)
    assert hsic_test(embed(x), embed(y)).statistic == pytest.approx(full, rel=0.04)


@given(st.integers(0, 999), st.sampled_from(list(NOISES)), st.integers(-200, 200), st.booleans())
def test_order_offset_unit_and_sign_do_not_matter(seed, noise, exponent, is_flipped):
    rng = np.random.default_rng(seed)
    x, y = NOISES[noise](rng, (2, 50 + seed % 4))
    order, unit = rng.permutation(len(x)), (-1) ** is_flipped * 10.0**exponent
    for test in (hsic_test, residual_hsic_test):
        changed = test(embed((x[order] + 7) * unit), embed(y[order]))
        assert changed == pytest.approx(test(embed(x), embed(y)), rel=1e-5, abs=1e-7)


@pytest.mark.parametrize("noise", ["uniform", "gaussian", "exponential"])
def test_p_values_are_uniform_under_independence(noise):
    rng = np.random.default_rng(0)
    plain, fitted = [], []
    for _ in range(300):
        pair = NOISES[noise](rng, (300, 2))
        x = embed(pair[:, 0])
        plain.append(hsic_test(x, embed(pair[:, 1])).p_value)
        fitted.append(residual_hsic_test(x, embed(residuals(pair, 0)[:, 1])).p_value)
    assert stats.kstest(plain, "uniform").pvalue > 0.001
    assert stats.kstest(fitted, "uniform").pvalue > 0.001


def test_dependence_without_correlation_is_found():
    x, noise = np.random.default_rng(0).uniform(-1, 1, (2, 500))
    assert hsic_test(embed(x), embed(x**2 + noise)).p_value < 1e-4
    backwards = residuals(np.column_stack([x + noise, x]), 0)[:, 1]
    assert residual_hsic_test(embed(x + noise), embed(backwards)).p_value < 1e-9


def test_tied_and_constant_series():
    flag, other = np.random.default_rng(0).random((2, 400)) < 0.1
    assert hsic_test(embed(flag), embed(flag)).p_value < 1e-9
    assert hsic_test(embed(flag), embed(other)).p_value > 0.01
    assert hsic_test(embed(flag), embed(np.ones(400))) == (0, 0)


@pytest.mark.parametrize("freedom", [1, 3, 20])
@pytest.mark.parametrize("multiple", [0.01, 0.5, 1, 2, 10, 50])
def test_the_tail_of_equal_weights_is_chi_squared(freedom, multiple):
    found = log_tail(0.3 * freedom * multiple, np.full(freedom, 0.3))
    assert found == pytest.approx(stats.chi2.logsf(freedom * multiple, freedom), rel=0.03, abs=0.02)


def test_unusable_series_are_refused():
    for series in ([1, 2, 3], np.ones((9, 2)), [np.nan] * 9):
        with pytest.raises(InputError, match="at least 6 finite"):
            embed(series)
    with pytest.raises(InputError, match="8 and 9"):
        hsic_test(embed(np.arange(8)), embed(np.arange(9)))
