"""The fast ways to count a categorical table agree with counting its rows."""

import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import andrey
from andrey.compiled import kernel
from andrey.data import load_dataset, select
from andrey.models.mixed import MixedModel
from andrey.scores.bound import bind
from andrey.scores.categorical import categorical_scores
from andrey.scores.interface import family_cost, scan_additions, scan_removals
from andrey.scores.screened import candidates_of, screened
from andrey.statistics.canonical import canonical_codes
from andrey.statistics.codes import count_codes
from andrey.statistics.groups import less_means


def random_counts(rng, rows, levels):
    codes = [rng.geometric(0.4, rows) % size for size in levels]
    codes[1] = (codes[0] + (rng.random(rows) < 0.1)) % levels[1]
    return count_codes(np.array([*codes, np.zeros(rows)], np.int32), np.array([*levels, 1]))


def plain_bic(counts, y, parents):
    def entropy(columns):
        cells = Counter(zip(*counts.codes[[*columns, -1]].tolist(), strict=True))
        return sum(2 * size * math.log(size) for size in cells.values())

    parameters = math.prod(counts.levels[list(parents)]) * (counts.levels[y] - 1)
    return entropy(parents) - entropy([*parents, y]) + 0.01 * parameters + 2 * len(parents)


def _scan(score, y, parents, merits, gains):
    scan_additions(score, y, parents, merits)
    return scan_removals(score, y, parents, gains)


def _whole_cost(score, y, parents):
    return family_cost(score, y, parents)


scan, whole_cost = kernel(_scan), kernel(_whole_cost)


@given(st.integers(0, 10**6), st.sampled_from([13, 700, 3100]), st.integers(0, 4), st.booleans())
def test_scans_agree_with_counting_rows(seed, rows, size, is_wide):
    rng = np.random.default_rng(seed)
    counts = random_counts(rng, rows, [*rng.integers(2, 5, 60 if is_wide else 7), 20])
    d = len(counts.levels) - 1
    y, *parents = rng.permutation(7)[: size + 1].tolist()
    merits, gains = np.empty((2, d))
    score = categorical_scores(counts, "bic", 0.01, 2)()
    cost = scan(score, y, np.array(parents, int), merits, gains)
    assert cost == pytest.approx(plain_bic(counts, y, parents), abs=1e-3)
    for k, parent in enumerate(parents):
        without = [other for other in parents if other != parent]
        assert gains[k] == pytest.approx(cost - plain_bic(counts, y, without), abs=1e-3)
    for x in {0, 1, d - 2, d - 1} - {y, *parents}:
        gain = cost - plain_bic(counts, y, [*parents, x])
        assert max(merits[x], 0) == pytest.approx(max(gain, 0), abs=1e-2)


@given(st.integers(0, 10**6))
def test_the_canonical_table_ignores_row_order_and_level_names(seed):
    rng = np.random.default_rng(seed)
    counts = random_counts(rng, 200, [3, 3, 4, 2, 5])
    renamed = [rng.permutation(k)[c] for c, k in zip(counts.codes, counts.levels, strict=True)]
    other = count_codes(np.array(renamed, np.int32)[:, rng.permutation(200)].copy(), counts.levels)
    assert np.array_equal(canonical_codes(other), canonical_codes(counts))


def test_a_long_table_is_searched_in_part_but_scored_whole():
    dataset = load_dataset("child", n=40_000, categorical=True)
    result = andrey.fit(dataset.table)
    assert andrey.metrics.score(result, dataset.truth)["shd"] == 0
    settings = {key: result.metadata["params"][key] for key in ("lambda_value", "edge_cost")}
    whole = andrey.graph_score(dataset.truth, dataset.table, **settings)
    assert result.metadata["score"] == pytest.approx(whole)
    assert andrey.fit(dataset.data[::-1], threads=1).structure == result.structure


def test_a_scan_of_some_candidates_leaves_the_rest_to_a_later_one():
    counts = random_counts(np.random.default_rng(0), 700, [3] * 12)
    whole, fresh = (categorical_scores(counts, "bic", 1.0, 2.0)() for _ in range(2))
    few = screened(whole, candidates_of(np.array([[1, 0], [1, 7]]), 12))
    some, later, at_once, gains = np.full((4, 12), np.nan)
    for score, merits in ((few, some), (whole, later), (fresh, at_once)):
        scan(score, 1, np.array([4]), merits, gains)
    assert np.flatnonzero(~np.isnan(some)).tolist() == [0, 7]
    assert (some[[0, 7]] == at_once[[0, 7]]).all()
    assert (later == at_once).all()


@given(st.integers(0, 10**6), st.integers(0, 3))
def test_the_mixed_scans_agree_with_the_cost_of_each_family(seed, size):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(200, 7)) @ rng.normal(size=(7, 7))
    for j, cuts in enumerate([[0], [1], [-1, 1]]):
        values[:, j] = np.digitize(values[:, j], cuts)
    model = MixedModel.over(select(values, categorical=["x0", "x1", "x2"]), None)
    score = bind(model.scores(model.settings({}), 6)())
    y, *parents = rng.permutation(7)[: size + 1].tolist()

    def cost(family):
        return whole_cost(score, y, np.array(family, int))

    merits, gains = np.empty((2, 7))
    assert scan(score, y, np.array(parents, int), merits, gains) == pytest.approx(cost(parents))
    for x, gain in zip(parents, gains, strict=False):
        assert gain == pytest.approx(cost(parents) - cost([v for v in parents if v != x]), abs=1e-6)
    for x in set(range(7)) - {y, *parents}:
        fall = cost(parents) - cost([*parents, x])
        assert max(merits[x], 0) == pytest.approx(max(fall, 0), abs=1e-3)


@pytest.mark.parametrize("is_weighted", [False, True])
def test_means_leave_many_columns_as_they_leave_each(is_weighted):
    rng = np.random.default_rng(0)
    groupings = [rng.integers(1, 4, 300), rng.integers(2, size=300)]
    values = rng.normal(size=(300, 12)) + groupings[0][:, None]
    values[:, 0] = groupings[1]
    weights = rng.random(300) if is_weighted else None
    left, shares = less_means(values, groupings, weights)
    for j in range(12):
        own, [share] = less_means(values[:, [j]], groupings, weights)
        assert (left[:, j], shares[j]) == (pytest.approx(own[:, 0], abs=1e-6), pytest.approx(share))
