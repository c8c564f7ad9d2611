"""The parts of the coefficients against plain versions, closed forms and the papers' settings."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.interpolate import BSpline

import andrey
from andrey.pairs import smoothing
from andrey.pairs.coefficients import conditional_variability, mean_log_slope
from andrey.pairs.evidence import METHODS
from andrey.pairs.models import Hypothesis, dependence, dependence_test, normality_p_value
from andrey.pairs.simulation import simulate_pairs
from andrey.pairs.variable import Variable

RNG = np.random.default_rng


@pytest.mark.parametrize("is_weighted", [False, True])
def test_the_spline_is_the_penalised_fit_with_the_least_cross_validation_error(is_weighted):
    rng, knots = RNG(0), np.array([0, 0.1, 0.15, 0.4, 0.7, 1])
    x = np.append(rng.random(148), [0, 1])
    y = np.sin(6 * x) + rng.normal(0, 0.3, 150)
    weights = (1 + x) / (1 + x).mean() if is_weighted else np.ones(150)
    padded = np.pad(knots, 3, "edge")
    basis = BSpline.design_matrix(x, padded, 3).toarray()
    fits = []
    for penalty in smoothing._PENALTIES:
        normal = basis.T * weights @ basis + penalty * smoothing._roughness(padded)
        hat = basis @ np.linalg.solve(normal, basis.T * weights)
        error = weights @ (y - hat @ y) ** 2 / (150 - 1.4 * hat.trace()) ** 2
        fits.append((error, hat.trace(), hat @ y))
    _, freedom, values = min(fits)

    curve = smoothing.Spline(x, knots).fit(y, weights if is_weighted else None)

    assert curve.freedom == pytest.approx(freedom)
    assert curve.values == pytest.approx(values)


def test_a_straight_line_is_not_penalised():
    x = Variable(RNG(0).lognormal(size=200))
    curve = x.spline.fit(3 * x.values + 1)
    assert curve.values == pytest.approx(3 * x.values + 1, abs=1e-6)
    assert curve.freedom == pytest.approx(2, abs=0.01)


def test_the_location_and_scale_are_recovered():
    x = RNG(0).uniform(-2, 2, 5000)
    spread = 0.2 + 0.3 * x**2
    y = np.sin(x) + spread * RNG(1).normal(size=5000)
    fit = Hypothesis(Variable(x), Variable(y)).location_scale
    assert np.abs(fit.location * y.std() + y.mean() - np.sin(x)).mean() < 0.03
    assert np.abs(fit.scale * y.std() / np.sqrt(2 / np.pi) / spread - 1).mean() < 0.06


@pytest.mark.parametrize(
    ("draw", "entropy"),
    [("random", np.log(12) / 2), ("normal", np.log(2 * np.pi * np.e) / 2), ("exponential", 1)],
)
def test_entropy_matches_its_closed_form_with_or_without_ties(draw, entropy):
    values = getattr(RNG(0), draw)(size=5000)
    assert Variable(values).entropy == pytest.approx(entropy, abs=0.05)
    assert Variable(values.round(2)).entropy == pytest.approx(entropy, abs=0.06)


def test_without_ties_the_slope_is_the_paper_s_formula():
    x, y = RNG(0).random((2, 300))
    dx, dy = (np.diff(values[np.argsort(x)]) / np.ptp(values) for values in (x, y))
    found = mean_log_slope(Hypothesis(Variable(x), Variable(y)))
    assert found == pytest.approx(np.log(np.abs(dy / dx)).mean())


def test_both_forms_of_igci_match_the_theory():
    # For uniform x and y = x³, the mean of ln(3x²) is ln 3 - 2; the slope counts it both ways.
    x = RNG(0).random(20000)
    found = andrey.cause_effect(x, x**3).coefficients
    assert found["igci_entropy"] == pytest.approx(2 - np.log(3), abs=0.15)
    assert found["igci_slope"] == pytest.approx(2 * (2 - np.log(3)), abs=0.1)


def test_regression_errors_match_those_of_group_means():
    x = RNG(0).integers(0, 2, 4000)
    y = np.where(RNG(1).random(4000) < 0.3, 2, x)
    forward, backward = (
        sum(b[a == k].var() * (a == k).mean() for k in set(a)) for a, b in [(x, y), (y, x)]
    )
    found = andrey.cause_effect(x, y).coefficients
    assert found["r2"] == pytest.approx(backward / x.var() - forward / y.var(), abs=0.002)
    assert found["reci"] == pytest.approx(np.log(backward / (forward / 4)), abs=0.005)


def test_cds_vanishes_where_only_the_mean_depends_on_the_cause():
    x, noise = np.repeat([-1.0, 1.0], 500), np.tile(RNG(0).exponential(size=500), 2)
    shifted, stretched = (
        Hypothesis(Variable(x), Variable(y)) for y in (x + noise, (2 + x) * noise)
    )
    assert conditional_variability(shifted) < 1e-4 < 0.1 < conditional_variability(stretched)


def test_dependence_is_close_to_that_of_the_full_kernels():
    x = RNG(0).normal(size=300)
    y = x**2 + RNG(1).normal(size=300)
    kernels, centring = [], np.eye(300) - 1 / 300
    for values in (x, y):
        width = np.ptp(np.percentile(values, [25, 75])) / 2
        kernel = np.exp(-((np.subtract.outer(values, values) / width) ** 2) / 2)
        kernels.append(centring @ kernel @ centring)
    exact = (kernels[0] * kernels[1]).sum() / np.prod([np.linalg.norm(k) for k in kernels])
    assert dependence(Variable(x), Variable(y)) == pytest.approx(exact, rel=0.05)


def test_the_tests_of_dependence_and_normality_keep_their_level():
    rng, rejected = RNG(0), []
    for _ in range(500):
        x, y = rng.normal(size=(2, 60))
        tied = dependence_test(Variable(np.exp(3 * x)), Variable(y.round())).p_value
        rejected.append([tied < 0.05, normality_p_value(Variable(x), Variable(x + y)) < 0.05])
    assert np.mean(rejected, axis=0) == pytest.approx([0.05, 0.05], abs=0.025)


@pytest.mark.parametrize(
    ("method", "mechanism"),
    [
        ("r2", lambda x, noise: x**2 + 0.1 * noise),
        ("reci", lambda x, noise: np.exp(2 * x) + 0.05 * noise),
        ("anm", lambda x, noise: x**3 + x + noise),
        ("cds", lambda x, noise: x + noise),
        ("location_scale", lambda x, noise: x + (1.1 + x) * noise),
    ],
)
def test_each_coefficient_is_right_under_its_own_assumptions(method, mechanism):
    for seed in range(5):
        x, noise = RNG(seed).uniform(-1, 1, (2, 800))
        assert andrey.cause_effect(x, mechanism(x, noise), method=method).score > 0


@pytest.mark.parametrize("method", ["combined", "anm", "cds", "location_scale"])
def test_discrete_additive_noise(method):
    x, noise = RNG(0).integers(0, 6, 800), RNG(1).integers(0, 3, 800)
    assert andrey.cause_effect(x, x + noise, method=method).score > 0


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(0, 10**6), st.sampled_from([-1e-9, -3.7, 0.1, 1e12]), st.floats(-50, 50))
def test_scores_are_antisymmetric_and_ignore_units_and_row_order(seed, unit, offset):
    x, y, *_ = next(simulate_pairs(1, n=300, min_n=20, seed=seed, messy=0.8))
    rows = RNG(seed).permutation(len(x))
    for method in METHODS:
        score = andrey.cause_effect(x, y, method=method).score
        assert andrey.cause_effect(y, x, method=method).score == pytest.approx(-score, abs=1e-12)
        moved = andrey.cause_effect(unit * (x[rows] + offset), y[rows] / unit, method=method)
        assert moved.score == pytest.approx(score, abs=1e-5)
