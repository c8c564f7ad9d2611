import lingam_plain as plain
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.decomposition import FastICA
from threadpoolctl import threadpool_limits

import andrey
from andrey.data import simulate
from andrey.methods.lingam.fastica import fastica


def whitened(sources, rng):
    mixed = plain.standardised(sources @ rng.normal(size=(sources.shape[1],) * 2))
    return np.linalg.solve(np.linalg.cholesky(np.corrcoef(mixed.T)), mixed.T)


def test_light_and_heavy_tailed_sources_are_separated_together():
    rng = np.random.default_rng(0)
    noises = ["uniform", "laplace", "exponential", "uniform", "student"]
    sources = np.column_stack([plain.NOISES[noise](rng, 3000) for noise in noises])
    white = whitened(sources, rng)
    rotation = fastica(white, rng.normal(size=(5, 5)), 200)
    assert rotation.converged
    assert np.abs(np.corrcoef(rotation.matrix @ white, sources.T)[:5, 5:]).max(axis=0).min() > 0.99


@pytest.mark.parametrize(("noise", "contrast"), [("uniform", "cube"), ("laplace", "logcosh")])
def test_the_fixed_point_is_scikit_learns(noise, contrast):
    rng = np.random.default_rng(1)
    white = whitened(plain.NOISES[noise](rng, (500, 6)), rng)
    peer = FastICA(whiten=False, fun=contrast, tol=1e-9, random_state=0).fit(white.T).components_
    found = fastica(white, rng.normal(size=(6, 6)), 200).matrix
    assert np.abs(found @ peer.T).max(axis=1).min() > 0.9995


@pytest.mark.parametrize("d", [20, 50])
def test_scale_free_trees_from_ten_rows_per_column(d):
    datasets = [simulate("lingam_sf", d=d, seed=seed) for seed in (7, 8, 9)]
    results = [andrey.ica_lingam(dataset.table) for dataset in datasets]
    scores = [andrey.metrics.score(r, s.truth) for r, s in zip(results, datasets, strict=True)]
    assert np.median([score["shd"] for score in scores]) <= 0.3 * (d - 1)
    assert all(result.metadata["converged"] for result in results)


@pytest.mark.parametrize("seed", range(5))
def test_with_many_rows_the_graph_is_causal_learns(seed):
    from causallearn.search.FCMBased.lingam import ICALiNGAM

    values = plain.standardised(plain.model(seed, 5, 5000)[0])
    peer = ICALiNGAM(random_state=0).fit(values).adjacency_matrix_.T
    found = andrey.ica_lingam(values, prune="adaptive_lasso").weighted_adjacency
    assert found == pytest.approx(peer, abs=0.05)


STRONG = {
    "chain": (np.diag([5.0, -5, 5, 5], 1), 3000),
    "tenfold": (np.triu(10.0 ** (np.arange(5) - np.arange(5)[:, None] - 1), 1), 3000),
    "fork": (np.array([[0, 8, -8, 0], [0, 0, 0, 4], [0, 0, 0, 1], [0, 0, 0, 0.0]]), 3000),
    "hundredfold on many rows": (np.diag([100.0], 1), 100_000),
}


@pytest.mark.parametrize("shape", STRONG)
def test_strong_weights_keep_their_directions_in_any_units(shape):
    weights, rows = STRONG[shape]
    for seed in range(3):
        noise = np.random.default_rng(seed).uniform(-1, 1, (rows, len(weights)))
        values = plain.standardised(noise @ np.linalg.inv(np.eye(len(weights)) - weights))
        places = np.argsort(andrey.ica_lingam(values).metadata["causal_order"])
        causes, effects = np.nonzero(weights)
        assert (places[causes] < places[effects]).all()


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.sampled_from(list(plain.NOISES)))
def test_the_iteration_takes_the_same_path_in_any_units_and_order(seed, noise):
    rng = np.random.default_rng(seed)
    values = plain.model(seed, 12, 100, noise)[0]
    columns, units = rng.permutation(12), rng.choice([-1, 1], 12) * 10 ** rng.uniform(-9, 9, 12)
    expected = andrey.ica_lingam(values, seed=seed).metadata
    found = andrey.ica_lingam(rng.permutation(values)[:, columns] * units, seed=seed).metadata
    assert found["iterations"] == expected["iterations"]
    assert columns[found["causal_order"]].tolist() == expected["causal_order"]


def test_threads_of_the_matrix_library_do_not_change_the_path():
    values = plain.model(0, 60, 2000, "gaussian")[0]
    results = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            results.append(andrey.ica_lingam(values, max_iter=150).metadata)
    assert results[0] == results[1]


def test_the_seed_sets_the_start():
    values = plain.model(0, 10, 100, "gaussian")[0]
    first, again, other = (andrey.ica_lingam(values, seed=seed).metadata for seed in (1, 1, 2))
    assert first == again
    assert first["causal_order"] != other["causal_order"]


def test_stopping_before_convergence_is_noted():
    metadata = andrey.ica_lingam(plain.model(0, 10, 500)[0], max_iter=2).metadata
    assert (metadata["converged"], metadata["iterations"]) == (False, 2)
    assert any("did not converge in 2 iterations" in note for note in metadata["notes"])
