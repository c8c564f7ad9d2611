"""The order searches on tables that are wide enough to be screened."""

from itertools import combinations

import numba
import numpy as np
import plain
import pytest
from hypothesis import given
from hypothesis import strategies as st

import andrey
from andrey.data import simulate
from andrey.methods.default import reading
from andrey.methods.orders import screening
from andrey.scores.gaussian import gaussian_bic
from andrey.scores.interface import scan_additions
from andrey.scores.screened import candidates_of, pairs_of, screened
from andrey.statistics import products
from andrey.statistics.ranks import looks_normal
from andrey.tables.conversion import as_table
from andrey.tables.profile import profile_of

WIDE = simulate("linear_gauss_er", d=300, n=1500, degree=4, seed=5)
CORRELATION = np.corrcoef(WIDE.table.values.T)
PAIRS = st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11)), max_size=25)


def as_array(pairs):
    return np.array(pairs, int).reshape(-1, 2)


def as_set(pairs):
    return {frozenset(pair) for pair in np.asarray(pairs).tolist() if pair[0] != pair[1]}


@numba.njit
def scan(score, y, parents):
    merits = np.full(300, np.nan)
    scan_additions(score, y, parents, merits)
    return merits


@given(st.lists(st.integers(0, 299), min_size=8, max_size=20, unique=True), st.integers(0, 5))
def test_a_screened_scan_rates_its_candidates_as_the_whole_scan_does(variables, size):
    y, *others = variables
    scarcity = 1 + np.add.outer(*[np.arange(300) % 3] * 2) / 4
    whole = gaussian_bic(CORRELATION, 1500, 20.0, 6, scarcity)
    score = screened(whole, candidates_of(as_array([(x, y) for x in others]), 300))
    parents = np.array(others[:size], int)
    merits = scan(score, y, parents)
    assert merits[others] == pytest.approx(scan(whole, y, parents)[others], abs=1e-9)
    assert np.isnan(merits).sum() == 300 - len(others)


@given(PAIRS)
def test_candidates_are_symmetric_and_in_order(pairs):
    listed = pairs_of(candidates_of(as_array(pairs), 12)).tolist()
    both_ways = {(x, y) for pair in pairs for x, y in (pair, pair[::-1]) if x != y}
    assert list(map(tuple, listed)) == sorted(both_ways)


@given(PAIRS)
def test_nearby_pairs_are_at_most_two_steps_apart(pairs):
    edges = as_set(as_array(pairs))
    expected = edges | {a ^ b for a, b in combinations(edges, 2) if a & b}
    assert as_set(screening.nearby_pairs(as_array(pairs), 12)) == expected


def test_the_screen_loses_nothing_against_the_search_of_all_pairs(monkeypatch):
    among_few = andrey.fit(WIDE.data)
    monkeypatch.setattr(screening, "_FEWEST_VARIABLES", 10**6)
    among_all = andrey.fit(WIDE.data)
    assert among_few.metadata["score"] <= among_all.metadata["score"] + 1


def test_the_check_makes_up_for_a_screen_that_finds_nothing(monkeypatch):
    monkeypatch.setattr(screening, "_MOST_IN_A_BLANKET", 0)
    sparse = simulate("linear_gauss_er", d=260, n=1000)
    assert andrey.metrics.score(andrey.fit(sparse.data), sparse.truth)["shd"] <= 6


def test_no_earlier_variable_would_improve_any_family():
    result, values = andrey.boss(WIDE.data, lambda_value=3, restarts=0), WIDE.table.values
    order, is_linked = result.metadata["causal_order"], result.structure.to_numpy() != 0
    for place in range(20, 300, 40):
        y, earlier = order[place], order[:place]
        parents = [x for x in earlier if is_linked[x, y]]
        others = [x for x in earlier if x not in parents]
        best = min(plain.family_bic(values, y, [*parents, x], 3) for x in others)
        assert best > plain.family_bic(values, y, parents, 3)


def test_order_units_and_threads_change_nothing():
    other = WIDE.data.iloc[::-1, ::-1] * np.linspace(0.1, 50, 300)
    first, second = andrey.fit(WIDE.data, threads=1), andrey.fit(other, threads=2)
    assert first.structure.skeleton() == second.structure.skeleton()
    assert first.attributes["direction"] == second.attributes["direction"]


def test_knowledge_is_obeyed():
    names = list(WIDE.data.columns)
    apart = next(p for p in combinations(names[:40], 2) if set(p) not in WIDE.truth.skeleton())
    source, _, target = next(e for e in WIDE.truth.edges() if not {*e} & {*apart})
    known = andrey.Knowledge(
        required=[apart], forbidden=[(source, target)], tiers=[names[:40], names[40:80]]
    )
    arrows = {
        (a, b)
        for a, mark, b in andrey.fit(WIDE.data, knowledge=known).structure.edges()
        if ">" in mark
    }
    assert apart in arrows
    assert (source, target) not in arrows
    assert not [(a, b) for a, b in arrows if a in names[40:80] and b in names[:40]]


def test_a_hub_and_a_sink_with_hundreds_of_neighbours_are_found():
    rng = np.random.default_rng(0)
    values = rng.standard_normal((4000, 300))
    values[:, 1:200] += 0.6 * values[:, :1]
    values[:, 299] += values[:, 230:299].sum(axis=1) / 3
    found = andrey.boss(values).structure.to_numpy() != 0
    assert found[0, 1:200].all()
    assert found[299, 230:299].all()
    assert found.sum() // 2 <= 199 + 69 + 3


def test_a_poor_first_search_does_not_pass_for_hidden_factors(monkeypatch):
    def empty(model, clock):
        return [[] for _ in model.problem.columns]

    monkeypatch.setattr(reading, "_first_dag", empty)
    assert andrey.fit(WIDE.data, restarts=0).metadata["model"]["factors"] == 0


def pedigrees(count, rows=8000):
    """A switch passes on one of two rare alleles, for which their sum is a tempting stand-in."""
    rng, columns = np.random.default_rng(0), []
    for _ in range(count):
        first, second = (rng.random((2, rows)) < 0.005).astype(int)
        switch = rng.integers(2, size=rows)
        columns += [first, second, first + second, switch, np.where(switch, first, second)]
    return np.column_stack(columns)


def test_the_screen_of_categories_finds_parents_that_help_only_together(monkeypatch):
    table = pedigrees(8)
    among_all = andrey.fit(table)
    monkeypatch.setattr(screening, "_FEWEST_VARIABLES", 1)
    among_few = andrey.fit(table)
    assert among_few.metadata["score"] <= among_all.metadata["score"] + 1


def test_chance_alone_makes_no_column_of_a_wide_table_look_skewed():
    table = as_table(np.random.default_rng(0).standard_normal((300, 20_000)))
    assert looks_normal(profile_of(table)).all()


def test_products_by_bands_are_the_whole_product(monkeypatch):
    monkeypatch.setattr(products, "_MOST_AT_ONCE", 64)
    values = WIDE.table.values
    found = products.products_of(values.T)
    assert found == pytest.approx(values.T @ values)
    assert np.array_equal(found, found.T)
