"""Counting, and the independence tests for categorical and mixed tables."""

from collections import Counter

import numba
import numpy as np
import pandas as pd
import pytest
from causallearn.search.ConstraintBased.PC import pc as peer_pc
from causallearn.utils.cit import CIT
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import andrey
from andrey import GraphStructure
from andrey.data import as_table, load_dataset, read_table
from andrey.independence.chi_square import log_tail
from andrey.models import model_for
from andrey.statistics.codes import count_table
from andrey.statistics.counts import new_tally, tabulate

LEVELS = [2, 2, 3, 4, 9, 16, 17, 300]
CODES = pd.DataFrame(np.random.default_rng(0).integers(LEVELS, size=(700, 8))).astype("category")
TABLE = as_table(CODES)
# One tally for all examples, so that each meets the grouping that the one before left behind.
TALLY = new_tally(count_table(TABLE, np.arange(8)))


@numba.njit
def cells(tally, given, y, x):
    return tally.cells[: tabulate(tally, given, y, x)].copy()


@given(st.permutations(range(8)), st.integers(0, 5))
def test_cells_agree_with_counting_rows(order, size):
    y, others, candidates = order[0], order[1 : size + 1], order[size + 1 :]
    rows = TABLE.values.astype(int)
    for x in candidates:
        expected, found = {}, {}
        for row in rows:
            expected.setdefault(tuple(row[others]), Counter())[row[y], row[x]] += 1
        listed = cells(TALLY, np.array(others, int), y, x)
        for stratum, y_level, count, x_level in listed:
            found.setdefault(stratum, Counter())[y_level, x_level] = count
        assert np.all(np.diff(listed[:, 0]) >= 0)
        tables = [sorted(sorted(t.items()) for t in side.values()) for side in (found, expected)]
        assert tables[0] == tables[1]


@given(st.floats(0.01, 3000), st.floats(0.3, 2000))
def test_the_tail_agrees_with_scipy(value, freedom):
    expected = stats.chi2.logsf(value, freedom)
    if expected > -600:
        assert log_tail(value, freedom) == pytest.approx(expected, rel=1e-5, abs=1e-6)


def measure(data, name, x, y, given=(), textbook=False):
    model = model_for(as_table(data), indep_test=name)
    number = {label: v for v, label in enumerate(model.problem.names())}
    test = model.test(name).as_textbook() if textbook else model.test(name)
    return test.measure(number[x], number[y], [number[v] for v in given])


@pytest.mark.parametrize("name", ["chisq", "gsq"])
def test_the_textbook_p_values_agree_with_causal_learn(name):
    table = load_dataset("child", n=10_000, categorical=True).table
    peer, rng = CIT(table.values, name), np.random.default_rng(0)
    for _ in range(40):
        x, y, *given = rng.choice(20, rng.integers(2, 5), replace=False).tolist()
        names = [table.names[v] for v in (x, y, *given)]
        found = measure(table, name, names[0], names[1], names[2:], textbook=True)[2]
        assert np.exp(found) == pytest.approx(peer(x, y, given), rel=1e-5, abs=1e-9)


def test_pc_finds_causal_learns_skeleton_on_alarm():
    table = load_dataset("alarm", n=10_000, categorical=True).table
    peer = peer_pc(table.values, 0.05, "chisq", show_progress=False).G.graph
    results = [andrey.pc(table, alpha=0.05, collider_rule="sepsets", threads=n) for n in (1, 3)]
    assert np.array_equal(results[0].structure.to_numpy() != 0, peer != 0)
    assert results[0].structure == results[1].structure
    assert results[0].metadata["params"]["indep_test"] == "chisq"


@pytest.mark.parametrize("name", ["chisq", "gsq"])
def test_sparse_tables_keep_their_level(name):
    rng = np.random.default_rng(1)
    log_ps = [
        measure(
            pd.DataFrame(rng.integers(3, size=(200, 5)), columns=[*"xyabc"]), name, "x", "y", "abc"
        )[2]
        for _ in range(400)
    ]
    assert 0.02 < np.mean(np.exp(log_ps) < 0.05) < 0.08


def test_the_mixed_test_is_the_analysis_of_covariance():
    rng = np.random.default_rng(2)
    group, z = rng.integers(4, size=500), rng.normal(size=500)
    y = z + 0.2 * (group == 1) + rng.normal(size=500)
    frame = pd.DataFrame({"group": np.array([*"abcd"])[group], "y": y, "z": z})
    without = np.linalg.lstsq(np.column_stack([np.ones(500), z]), y)[1][0]
    within = np.linalg.lstsq(np.column_stack([np.eye(4)[group], z]), y)[1][0]
    _, freedom, log_p = measure(frame, "mixed", "group", "y", ["z"])
    assert freedom == 3
    assert np.exp(log_p) == pytest.approx(
        stats.f.sf((without / within - 1) * 495 / 3, 3, 495), rel=0.01
    )


def test_the_sprinkler_sample(shared):
    table = read_table(shared / "data/tables/sprinkler.csv")
    best = andrey.exact_search(table, score_func="bic")
    assert best.structure.v_structures() == {("Rain", "Wet_Grass", "Sprinkler")}
    tests = andrey.independence_test(best, table).tests
    found = {frozenset((t.source, t.target)): round(t.statistic, 3) for t in tests.itertuples()}
    assert found == {
        frozenset(("Cloudy", "Rain")): 394.062,
        frozenset(("Cloudy", "Sprinkler")): 233.906,
        frozenset(("Rain", "Wet_Grass")): 285.902,
        frozenset(("Sprinkler", "Wet_Grass")): 100.478,
    }


def test_edges_are_tested_alone_or_given_the_other_parents_and_pruned():
    frame = load_dataset("asia", n=20_000, categorical=True).data
    edges = [("smoke", "-->", "lung"), ("smoke", "-->", "bronc"), ("lung", "-->", "bronc")]
    graph = GraphStructure.from_edges(edges)
    alone = andrey.independence_test(graph, frame, prune=True)
    assert alone.structure == graph
    for test in alone.tests.itertuples():
        expected = stats.chi2_contingency(pd.crosstab(frame[test.source], frame[test.target]))
        assert (test.statistic, test.dof) == pytest.approx((expected.statistic, expected.dof))
    given = andrey.independence_test(graph, frame, alpha=0.001, prune=True, given_parents=True)
    assert set(given.structure.edges()) == set(edges[:2])
    assert given.tests.given.tolist() == [[], ["lung"], ["smoke"]]
    assert "lung --> bronc: statistic" in str(given)


def test_continuous_edges_get_fishers_z():
    sachs = load_dataset("sachs")
    for test in andrey.independence_test(andrey.pc(sachs.data), sachs.data).tests.itertuples():
        r = sachs.data[test.source].corr(sachs.data[test.target])
        assert test.statistic == pytest.approx(850 * np.arctanh(r) ** 2)
