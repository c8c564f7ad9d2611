import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from plain import as_graph, dags, random_dag
from plain_ancestral import independences
from plain_effects import collider_table, exact_table, random_weights
from scipy import stats

import andrey
from andrey import GraphStructure, InputError, Knowledge
from andrey.analysis.checking.implied import Implications
from andrey.data import load_dataset, simulate


def dag(text, labels=("x0", "x1", "x2", "x3")):
    return GraphStructure.from_edges([(e[:2], "-->", e[2:]) for e in text.split()], labels=labels)


@pytest.fixture
def collider():
    return collider_table()


def test_what_is_tested_is_implied_and_covers_each_pair_without_an_edge():
    rng = np.random.default_rng(0)
    for _ in range(60):
        mag = as_graph(random_dag(rng, 9, 0.35)).to_mag(hidden=["x6", "x7", "x8"])
        implied = set(independences(mag.to_numpy()))
        for graph in (mag, mag.to_pag()):
            tested = {
                (min(u, v), max(u, v), tuple(sorted(given)))
                for v, given, others in Implications(graph, rng.permutation(6)).independences()
                for u in others
            }
            assert tested <= implied
            assert {test[:2] for test in tested} == {test[:2] for test in implied}


@settings(max_examples=30)
@given(dags(6))
def test_exact_data_pass_their_class_and_fail_it_without_any_one_edge(arrows):
    rng = np.random.default_rng(0)
    data = exact_table(random_weights(arrows, rng), rng, rows=3000)
    found = andrey.check(as_graph(arrows).to_cpdag(), data)
    assert all(pair.p_value > 0.999 for pair in found.absent)
    assert len(found.absent + found.edges) == len(list(combinations(arrows, 2)))
    for a, b in np.argwhere(arrows):
        fewer = arrows.copy()
        fewer[a, b] = False
        violations = andrey.check(as_graph(fewer), data).violations
        assert {f"x{a}", f"x{b}"} in [{pair.source, pair.target} for pair in violations]


def plain_p(data, a, b, given):
    rows = data[[a, b, *given]].dropna()
    inverse = np.linalg.inv(rows.corr())
    r = -inverse[0, 1] / np.sqrt(inverse[0, 0] * inverse[1, 1])
    half = (len(rows) - len(given)) / 2 - 1
    return r, 2 * stats.beta(half, half, loc=-1, scale=2).cdf(-abs(r))


@pytest.mark.parametrize("gaps", [0, 0.1])
def test_each_p_value_is_that_of_the_partial_correlation_in_complete_rows(collider, gaps):
    collider[["x0", "x3"]] = collider[["x0", "x3"]].mask(
        np.random.default_rng(0).random((600, 2)) < gaps
    )
    collider = pd.concat(
        [collider, -collider]
    )  # without skewness, the distribution is the usual one
    found = andrey.check(dag("x0x2 x2x1 x2x3"), collider)
    for test in found.edges + found.absent:
        expected = plain_p(collider, test.source, test.target, test.given)
        assert (test.correlation, test.p_value) == pytest.approx(expected, rel=1e-6, abs=0)
    assert found.violations == (found.evidence("x1", "x0"),)
    assert found.evidence("x3", "x0").given == ("x2",)
    assert "x0 and x1, given 'x2'" in str(found)


def test_the_adjustment_is_holms():
    data = np.random.default_rng(4).standard_normal((40, 6)) + np.linspace(0, 2, 40)[:, None]
    found = andrey.check(as_graph(np.zeros((6, 6), bool)), data)
    p = np.sort([pair.p_value for pair in found.absent])
    expected = np.maximum.accumulate(p * np.arange(15, 0, -1)).clip(max=1)
    assert [pair.adjusted_p for pair in found.absent] == pytest.approx(expected)
    assert 0 < len(found.violations) == (expected <= 0.05).sum() < 15


@pytest.mark.parametrize("regime", ["linear_gauss_er", "latent_gauss_er"])
def test_the_order_of_the_columns_and_their_units_do_not_matter(regime):
    dataset = simulate(regime, d=12, n=200, seed=5)
    graph = dataset.truth if dataset.truth.kind == "pag" else dataset.truth.to_cpdag()
    turned = GraphStructure.from_edges(graph.edges(), kind=graph.kind, labels=graph.labels[::-1])
    first, second = andrey.check(graph, dataset.data), andrey.check(turned, dataset.data[::-1] * 9)
    for test in first.edges + first.absent:
        other = second.evidence(test.source, test.target)
        assert (other.given, other.p_value) == (test.given, pytest.approx(test.p_value))


def test_a_categorical_network_passes_and_fails_without_an_edge():
    asia = load_dataset("asia", n=4000, categorical=True)
    assert andrey.check(asia.truth, asia.data).passed
    edges = [edge for edge in asia.truth.edges() if edge != ("smoke", "-->", "bronc")]
    worst = andrey.check(GraphStructure.from_edges(edges), asia.data).violations[0]
    assert (worst.source, worst.target) == ("bronc", "smoke")


def test_skewed_columns_do_not_fatten_the_tail():
    data = np.random.default_rng(0).lognormal(0, 0.7, (150, 250))
    found = andrey.check(as_graph(np.zeros((250, 250), bool)), data)
    own = sum(pair.p_value < 2e-4 for pair in found.absent)
    critical = stats.f.isf(2e-4, 1, 148)
    students = sum(pair.statistic > critical for pair in found.absent)
    assert own <= 2 * 2e-4 * found.tests < students


def test_a_mixed_table(collider):
    data = collider.assign(x0=pd.cut(collider.x0, 3, labels=[*"abc"]))
    assert andrey.check(dag("x0x2 x1x2 x2x3"), data).passed
    assert not andrey.check(dag("x0x2 x2x1 x2x3"), data).passed


@pytest.mark.parametrize(
    ("knowledge", "blamed"),
    [
        (Knowledge(tiers=[["x0", "x1"], ["x2"], ["x3"]], required=[("x0", "x2")]), []),
        (Knowledge(tiers=[["x2"], ["x0"]]), [("tiers", "x2", "x0")]),
        (Knowledge(required=[("x3", "x2")]), [("required", "x3", "x2")]),
        (Knowledge(required=[("x0", "x3")]), [("required", "x0", "x3")]),
        (Knowledge(forbidden=[("x2", "x3"), ("x3", "x2")]), [("forbidden", "x2", "x3")]),
    ],
)
def test_wrong_knowledge_is_named_although_the_search_obeyed_it(collider, knowledge, blamed):
    found = andrey.check(andrey.fit(collider, knowledge=knowledge), collider)
    assert [doubt[:3] for doubt in found.contradictions] == blamed


def test_bad_input(collider):
    with pytest.raises(InputError, match="lack the columns 'x3'"):
        andrey.check(dag("x0x2"), collider.drop(columns="x3"))
    with pytest.raises(InputError, match="alpha must"):
        andrey.check(dag("x0x2"), collider, alpha=None)
    with pytest.raises(InputError, match="No test"):
        andrey.check(dag("x0x2"), collider).evidence("x0", "y")


def test_the_command(run, collider, tmp_path):
    collider.to_csv(tmp_path / "t.csv", index=False)
    (tmp_path / "g.csv").write_text("source,target\nx0,x2\nx2,x1\n")
    assert "contradict no independence" in run("check", "t.csv").stdout
    done = run("check", "t.csv", "--graph", "g.csv", "--format", "json")
    assert json.loads(done.stdout)["violations"][0]["given"] == ["x2"]
    assert "ignored: 'x3'" in done.stderr
    assert run("check", "t.csv", "--graph", "absent.json").returncode == 2
