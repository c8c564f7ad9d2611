"""What the three LiNGAM methods share."""

import lingam_plain as plain
import numpy as np
import pytest
from plain import farm
from scipy import stats

import andrey
from andrey.data import read_table
from andrey.methods.lingam.normality import normality_p_values

each_method = pytest.mark.parametrize(
    "method", ["direct_lingam", "ica_lingam", "bottom_up_parce_lingam"]
)


def looks_gaussian(data, method):
    return any("look Gaussian" in n for n in andrey.fit(data, method=method).metadata["notes"])


@each_method
def test_weights_and_order_are_in_the_tables_units_and_positions(method):
    values, weights = plain.model(4, 6, 4000)
    with_constant = np.insert(values + 1e4, 2, 7.0, axis=1)
    weights = np.insert(np.insert(weights, 2, 0, axis=0), 2, 0, axis=1)
    result = andrey.fit(with_constant, method=method)
    assert result.weighted_adjacency == pytest.approx(weights, rel=0.1)
    rank = np.argsort(result.metadata["causal_order"])
    assert len(rank) == 7
    assert all(rank[cause] < rank[effect] for cause, effect in np.argwhere(weights))


@each_method
def test_gaussian_noise_is_noted_and_other_noise_is_not(method):
    for seed in range(5):
        assert looks_gaussian(plain.model(seed, 6, 600, "gaussian", 3)[0], method)
        for noise in ("uniform", "laplace", "exponential"):
            assert not looks_gaussian(plain.model(seed, 6, 600, noise, 3)[0], method)


@each_method
def test_one_gaussian_noise_leaves_directions_identified(method):
    frame = farm()
    frame["sales"] = frame.price + np.random.default_rng(0).normal(size=len(frame))
    assert not looks_gaussian(frame, method)


@each_method
def test_the_gaussian_sample_input(method, inputs):
    assert looks_gaussian(read_table(inputs / "gaussian.csv"), method)
    assert not looks_gaussian(read_table(inputs / "clean.csv"), method)


@each_method
@pytest.mark.parametrize("shape", [(5, 2), (40, 40), (40, 60)])
def test_too_few_rows_are_refused(method, shape):
    with pytest.raises(andrey.InputError, match=f"{shape[0]} rows are too few for {shape[1]}"):
        andrey.fit(np.random.default_rng(0).random(shape), method=method)


@each_method
@pytest.mark.filterwarnings("error")
def test_awkward_tables_give_a_valid_graph(method):
    rng = np.random.default_rng(0)
    factorial = np.indices((2, 2, 3, 3)).reshape(4, -1).T
    outlier = np.vstack([farm(), [1e9, 0, 0, 0, 0]])
    for values in [
        rng.random((6, 2)),
        rng.random((31, 30)),
        rng.standard_cauchy((200, 4)),
        rng.integers(0, 2, (100, 4)),
        factorial,
        outlier,
        farm() * 1e200,
    ]:
        result = andrey.fit(values, method=method)
        assert result.structure.defect is None
        assert np.isfinite(result.weighted_adjacency).all()


@pytest.mark.parametrize("noise", plain.NOISES)
def test_the_normality_test_is_scipys(noise):
    values = plain.standardised(plain.NOISES[noise](np.random.default_rng(0), (150, 8)))
    assert normality_p_values(values.T) == pytest.approx(stats.normaltest(values).pvalue)
