import numpy as np
import pandas as pd
import plain
import pytest
from scipy import stats

from andrey import InputError
from andrey.data import load_dataset, simulate


def test_the_erdos_renyi_regime():
    dataset = simulate("linear_gauss_er", d=50, seed=3)
    arrows = plain.arrows_of(dataset.truth)
    assert (dataset.data.shape, arrows.sum(), dataset.truth.defect) == ((500, 50), 50, None)
    assert tuple(dataset.data) == dataset.truth.labels
    assert np.allclose(dataset.data.mean(), 0)
    assert np.allclose(dataset.data.std(ddof=0), 1)
    assert 10 < np.triu(arrows).sum() < 40, "position gives away the causal order"
    assert len(simulate("linear_gauss_er", d=9, degree=8).truth.edges()) == 36


def test_the_scale_free_regime_is_a_tree_with_hubs_and_uniform_noise():
    dataset = simulate("lingam_sf", d=200)
    arrows = plain.arrows_of(dataset.truth)
    assert sorted(arrows.sum(axis=0)) == [0] + [1] * 199
    assert arrows.sum(axis=1).max() > 12
    root = dataset.table.values[:, arrows.sum(axis=0).argmin()]
    assert stats.kurtosis(root) == pytest.approx(-1.2, abs=0.15)


@pytest.mark.parametrize("noise", ["gaussian", "uniform", "laplace", "exponential"])
def test_regression_recovers_the_weights(noise):
    dataset = simulate("linear_gauss_er", d=8, n=50_000, weights=(0.7, 0.9), noise=noise)
    values, arrows = dataset.table.values, plain.arrows_of(dataset.truth)
    fits = [np.linalg.lstsq(values[:, arrows[:, v]], values[:, v])[0] for v in range(8)]
    # Noise has variance 1, so the residual gives back the scale that standardising took away.
    scales = np.array(
        [1 / np.std(values[:, v] - values[:, arrows[:, v]] @ fits[v]) for v in range(8)]
    )
    weights = np.concatenate([fits[v] * scales[v] / scales[arrows[:, v]] for v in range(8)])
    assert np.all((0.66 < np.abs(weights)) & (np.abs(weights) < 0.94))


def test_the_seed_decides_the_data():
    first, again, other = (simulate("lingam_sf", seed=seed).data for seed in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)


@pytest.mark.parametrize(
    ("name", "shape", "edges"),
    [
        ("sachs", (853, 11), 17),
        ("asia", (1000, 8), 8),
        ("alarm", (1000, 37), 46),
        ("hepar2", (1000, 70), 123),
        ("andes", (1000, 223), 338),
    ],
)
def test_published_sizes(name, shape, edges):
    dataset = load_dataset(name)
    assert (dataset.data.shape, len(dataset.truth.edges())) == (shape, edges)
    assert dataset.truth.defect is None
    assert len(load_dataset(name, n=100).data) == 100


def test_names_follow_their_columns_through_the_shuffle():
    asia = load_dataset("asia", n=5000, seed=4)
    assert ("smoke", "-->", "lung") in asia.truth.edges()
    assert abs(asia.data.smoke.corr(asia.data.lung)) > 0.4
    assert abs(asia.data.smoke.corr(asia.data.asia)) < 0.05


def test_sachs_equals_an_independent_copy(shared):
    sachs = load_dataset("sachs")
    assert np.array_equal(sachs.data, pd.read_csv(shared / "data/sachs/sachs.csv")[[*sachs.data]])
    edges = pd.read_csv(shared / "data/sachs/sachs.edges.csv").itertuples(index=False)
    assert set(sachs.truth.edges()) == {(a, "-->", b) for a, b in edges}


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (lambda: simulate("linear_gaus_er"), "did you mean 'linear_gauss_er'"),
        (lambda: simulate("linear_gauss_er", d=5, degree=6), "cannot have"),
        (lambda: simulate("linear_gauss_er", weights=(2, 1)), "weights must be"),
        (lambda: simulate("linear_gauss_er", d=10**6), "at most"),
        (lambda: simulate("linear_gauss_er", n=10**10), "past the limit"),
        (lambda: simulate("lingam_sf", degree=3), "even degree"),
        (lambda: load_dataset("sachs", n=854), "853 rows"),
        (lambda: load_dataset("sacks"), "did you mean 'sachs'"),
    ],
)
def test_impossible_requests(call, reason):
    with pytest.raises(InputError, match=reason):
        call()
