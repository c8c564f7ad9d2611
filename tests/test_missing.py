"""Missing values: tests on complete rows, scores on estimates."""

import math

import numpy as np
import plain
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

import andrey
from andrey import InputError
from andrey.data import as_table, load_dataset, simulate
from andrey.methods.registry import METHODS
from andrey.models import model_for
from andrey.statistics.incomplete import expected_covariance


def with_gaps(frame, share=0.1, seed=0):
    return frame.mask(np.random.default_rng(seed).random(frame.shape) < share)


def shd(result, dataset):
    return andrey.metrics.score(result, dataset.truth)["shd"]


def test_em_finds_the_maximum_of_the_likelihood():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(400, 3)).cumsum(axis=1) / np.sqrt([1, 2, 3])
    values[values[:, 0] > 0.3, 1] = np.nan  # at random, but not completely
    values[rng.random(400) < 0.2, 2] = np.nan
    patterns = ~np.isnan(values)

    def covariance(theta):
        lower = np.zeros((3, 3))
        lower[np.tril_indices(3)] = theta[3:]
        return lower @ lower.T

    def loss(theta):
        return -sum(
            stats.multivariate_normal(theta[:3][seen], covariance(theta)[np.ix_(seen, seen)])
            .logpdf(values[(patterns == seen).all(axis=1)][:, seen])
            .sum()
            for seen in np.unique(patterns, axis=0)
        )

    best = optimize.minimize(loss, [0, 0, 0, 1, 0, 1, 0, 0, 1]).x
    assert np.allclose(expected_covariance(values), covariance(best), atol=0.01)


def measure(frame, x, y, given, name):
    model = model_for(as_table(frame), indep_test=name)
    variable = {column: v for v, column in enumerate(model.problem.names())}
    return model.test(name).measure(variable[x], variable[y], [variable[z] for z in given])


FARM = plain.farm(400)
TABLES = {
    "fisherz": FARM,
    "mixed": FARM.assign(crop=np.array(["a", "b", "c"])[np.digitize(FARM.crop, [-0.5, 0.5])]),
    "chisq": (FARM > 0).astype(str).assign(soil=np.arange(400) % 20).astype("category"),
}


@given(st.sampled_from(list(TABLES)), st.permutations(list(FARM)), st.integers(2, 5), st.booleans())
def test_a_test_is_that_of_its_complete_rows(name, columns, size, many):
    frame = with_gaps(TABLES[name], 0.25 if many else 0.03)
    x, y, *given = columns[:size]
    found = measure(frame, x, y, given, name)
    expected = measure(frame[columns[:size]].dropna(), x, y, given, name)
    assert found == pytest.approx(expected, rel=2e-3 if name == "mixed" else 1e-6, abs=1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_a_tenth_of_the_cells_missing_costs_few_edges(seed):
    dataset = simulate("linear_gauss_er", d=50, seed=seed)
    result = andrey.fit(with_gaps(dataset.data, seed=seed))
    assert shd(result, dataset) <= shd(andrey.fit(dataset.data), dataset) + 5
    assert 250 < result.metadata["missing"]["effective_rows"] < 450


def test_a_sparse_column_neither_gains_edges_nor_costs_others_theirs():
    for seed in range(5):
        dataset = simulate("linear_gauss_er", d=15, n=600, seed=seed, weights=(0.3, 0.6))
        sparse = np.random.default_rng(seed).normal(size=600)
        sparse[40:] = np.nan
        edges = andrey.fit(dataset.data.assign(sparse=sparse)).structure.edges()
        assert edges == andrey.fit(dataset.data).structure.edges()


def test_categorical_gaps_cost_few_edges_whatever_the_order_and_names():
    dataset = load_dataset("child", n=4000, categorical=True)
    frame = with_gaps(dataset.data)
    result = andrey.fit(frame)
    assert shd(result, dataset) <= shd(andrey.fit(dataset.data), dataset) + 3
    other = frame.apply(lambda column: column.cat.rename_categories(lambda level: level[::-1]))
    again = andrey.fit(other.iloc[::-1, ::-1])
    assert again.metadata["score"] == pytest.approx(result.metadata["score"], abs=1e-6)


@pytest.mark.parametrize(
    "name", [v for v, m in METHODS.items() if not m.needs_time and "class_node" not in m.options]
)
def test_every_method_takes_gaps_and_says_how(name):
    frame = plain.farm()
    gappy = frame.copy()
    gappy.loc[[3, 50, 51], "crop"] = np.nan
    result = andrey.fit(gappy, method=name)
    expected = andrey.fit(frame, method=name).structure
    assert (result.structure.to_numpy() > 0).tolist() == (expected.to_numpy() > 0).tolist()
    assert result.metadata["missing"]["cells"] == {"crop": 3}
    assert len(result.metadata["missing"]) > 1
    assert sum("3 in 'crop'" in note for note in result.metadata["notes"]) == 1


@pytest.mark.parametrize("method", ["auto", "pc"])
def test_results_with_gaps_ignore_units_and_order(method):
    frame = with_gaps(simulate("linear_gauss_er", d=15, n=120, weights=(0.2, 0.8)).data)
    other = (frame * np.logspace(-90, 90, 15)).iloc[::-1, ::-1]
    results = andrey.fit(frame, method=method), andrey.fit(other, method=method)
    assert andrey.metrics.score(*results)["shd"] == 0


@pytest.mark.parametrize("method", ["auto", "pc", "ges"])
def test_columns_never_seen_together_are_not_joined(method):
    frame = plain.farm()
    frame.loc[:299, "rain"] = frame.loc[300:, "sales"] = math.nan
    pairs = {frozenset((a, b)) for a, _, b in andrey.fit(frame, method=method).structure.edges()}
    assert len(pairs) == 4
    assert {"rain", "sales"} not in pairs


def test_lingam_says_when_too_few_rows_are_complete():
    with pytest.raises(InputError, match="complete rows are too few for 50 columns"):
        andrey.direct_lingam(with_gaps(simulate("lingam_sf", d=50).data))


@pytest.fixture
def long_table_with_gaps(monkeypatch):
    monkeypatch.setattr("andrey.models.completion._MOST_ROWS_FOR_ROUNDS", 4000)
    asia = andrey.data.load_dataset("asia", n=20_000, categorical=True)
    frame = asia.table.to_frame()
    return frame, frame.mask(np.random.default_rng(0).random(frame.shape) < 0.1)


def test_a_part_of_a_long_table_can_fill_the_gaps_of_the_rest(long_table_with_gaps):
    whole, with_gaps = (andrey.boss(frame) for frame in long_table_with_gaps)
    assert with_gaps.structure.skeleton() == whole.structure.skeleton()


def test_a_time_limit_ends_the_filling_of_gaps(long_table_with_gaps, monkeypatch):
    sweeps = []
    monkeypatch.setattr("andrey.models.completion._draw_gaps", lambda *_: sweeps.append(1))
    result = andrey.fit(long_table_with_gaps[1], time_limit=1e-6)
    assert len(sweeps) == 1
    assert "the search read 20% of the rows" in " ".join(result.metadata["notes"])
