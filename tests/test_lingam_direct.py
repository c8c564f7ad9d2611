import json
import logging
import math
from pathlib import Path

import lingam_plain as plain
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plain import farm
from sklearn.linear_model import LassoLarsIC

import andrey
from andrey import Knowledge, workers
from andrey.data import load_dataset, simulate
from andrey.methods.lingam import cpu, ordering
from andrey.methods.lingam.pruning import prune_order
from andrey.methods.lingam.sample import Sample

# Written by qa/lingam_parity.py.
STORED = Path(__file__).with_name("fixtures") / "lingam-1.13.0.jsonl"

models = st.builds(
    plain.model,
    st.integers(0, 10**6),
    st.integers(2, 9),
    st.integers(30, 1100),
    st.sampled_from(list(plain.NOISES)),
    st.integers(1, 5),
)


def order_of(values, **params):
    return andrey.direct_lingam(values, **params).metadata["causal_order"]


def test_orders_and_graphs_are_those_of_the_lingam_package():
    answers = [json.loads(line) for line in STORED.read_text().splitlines()]
    assert len(answers) >= 50
    for number, answer in enumerate(answers):
        result = andrey.direct_lingam(plain.assorted(number), prune="adaptive_lasso")
        assert result.metadata["causal_order"] == answer["order"]
        assert [np.flatnonzero(w).tolist() for w in result.weighted_adjacency.T] == answer[
            "parents"
        ]


def test_sachs_gives_the_published_distance_and_causal_learns_graph():
    from causallearn.search.FCMBased.lingam import DirectLiNGAM

    sachs = load_dataset("sachs")
    result, peer = andrey.direct_lingam(sachs.data, prune="adaptive_lasso"), DirectLiNGAM()
    assert andrey.metrics.score(result, sachs.truth)["shd"] == 14
    assert np.array_equal(
        result.weighted_adjacency.T != 0, peer.fit(sachs.data).adjacency_matrix_ != 0
    )


@settings(max_examples=60)
@given(models)
def test_the_order_is_that_of_the_plain_version(model):
    assert order_of(model[0]) == plain.causal_order(model[0])


@settings(max_examples=30)
@given(models)
def test_penalties_in_both_precisions(model):
    sample = Sample.of(model[0])
    everyone, expected = np.arange(len(sample.series)), plain.penalties(sample.series.T) ** 0.5
    residuals = cpu.CpuResiduals(sample.series, sample.correlation, 1)
    error = ordering.length_error(len(everyone))
    assert residuals.rough_penalties(everyone, np.inf) ** 0.5 == pytest.approx(expected, abs=error)
    assert residuals.precise_penalties(everyone) ** 0.5 == pytest.approx(expected, abs=1e-11)


@pytest.mark.parametrize("seed", range(10))
def test_a_tie_too_close_for_single_precision(seed):
    rng = np.random.default_rng(seed)
    pair = rng.uniform(-1, 1, (200, 2)) @ [[1, 0.3], [0.6, 1]]
    values = np.vstack([pair, pair[:, ::-1]]) + rng.normal(0, 1e-7, (400, 2))
    assert 1e-11 < abs(plain.gaps(values)[0, 1]) < 1e-7
    assert order_of(values) == plain.causal_order(values)


def test_a_chain_that_is_nearly_deterministic():
    values = np.random.default_rng(0).uniform(-1, 1, (2000, 8))
    for v in range(1, 8):
        values[:, v] += 6 * values[:, v - 1]
    result = andrey.direct_lingam(values)
    assert result.metadata["causal_order"] == plain.causal_order(values)
    assert np.array_equal(result.weighted_adjacency != 0, np.eye(8, k=1))


def test_threads_do_not_change_the_order(monkeypatch):
    values = plain.model(0, 30, 2000)[0]
    alone = order_of(values, threads=1)
    monkeypatch.setattr(cpu, "_CELLS_FOR_A_TEAM", 1)
    assert order_of(values, threads=2) == order_of(values, threads=5) == alone


def test_most_pairs_are_skipped():
    sample = Sample.of(simulate("lingam_sf", d=100, seed=7).table)
    evaluated = []

    class Counting(cpu.CpuResiduals):
        def remove(self, root):
            evaluated.append(self.pairs_evaluated())
            super().remove(root)

    ordering.find_order(Counting(sample.series, sample.correlation, 1), np.zeros((100, 100), bool))
    assert 0 < sum(evaluated) < 0.15 * math.comb(101, 3)


def test_the_default_pruning_recovers_a_scale_free_tree():
    datasets = [simulate("lingam_sf", d=100, seed=seed) for seed in (7, 8, 9)]
    scores = [andrey.metrics.score(andrey.direct_lingam(s.table), s.truth) for s in datasets]
    assert np.median([score["shd"] for score in scores]) <= 2


@settings(max_examples=30)
@given(models)
def test_no_single_change_of_parents_improves_the_extended_bic(model):
    values = model[0]
    (rows, d), result = values.shape, andrey.direct_lingam(values)
    order = result.metadata["causal_order"]

    def bic(v, parents):
        return rows * np.log(plain.regress(values, v, parents)[1]) + len(parents) * np.log(
            rows * d * d
        )

    for place, v in enumerate(order):
        parents = np.flatnonzero(result.weighted_adjacency[:, v]).tolist()
        assert set(parents) <= set(order[:place])
        assert all(bic(v, set(parents) ^ {u}) > bic(v, parents) for u in order[:place])
        expected = plain.regress(values, v, parents)[0]
        assert result.weighted_adjacency[parents, v] == pytest.approx(expected, rel=1e-6)


def test_parents_whose_effects_cancel_are_found():
    a, noise, more = np.random.default_rng(0).uniform(-1, 1, (3, 300))
    b = 30 * a + noise
    weights = andrey.direct_lingam(np.column_stack([a, b, b - 30 * a + more])).weighted_adjacency
    assert weights[:2, 2] == pytest.approx([-30, 1], rel=0.2)


@pytest.mark.parametrize("seed", range(15))
def test_the_lasso_is_scikit_learns_in_any_order_and_around_forbidden_edges(seed):
    forbidden = [("x0", "x1"), ("x2", "x1"), ("x3", "x4")]
    sample = Sample.of(plain.model(seed, 12, 200, degree=5)[0], Knowledge(forbidden=forbidden))
    order, values = np.random.default_rng(seed).permutation(12), sample.series.T
    weights = prune_order(sample, order, "adaptive_lasso")
    for place, v in enumerate(order):
        allowed = np.array([u for u in order[:place] if not sample.problem.rules[u, v]], int)
        if len(allowed):
            scaled = values[:, allowed] * np.abs(plain.regress(values, v, allowed)[0])
            kept = np.abs(LassoLarsIC("bic").fit(scaled, values[:, v]).coef_) > 1e-12
            assert set(np.flatnonzero(weights[:, v])) == set(allowed[kept])


@pytest.mark.parametrize("prune", ["bic", "adaptive_lasso"])
def test_knowledge_binds_the_order_and_the_edges(prune):
    known = Knowledge(
        tiers=[["sales"], ["price"]], required=[("soil", "rain")], forbidden=[("rain", "crop")]
    )
    edges = andrey.direct_lingam(farm(), prune=prune, knowledge=known).structure.edges()
    assert {("sales", "-->", "price"), ("soil", "-->", "rain")} <= set(edges)
    assert ("rain", "-->", "crop") not in edges


def test_long_work_reports_progress(monkeypatch, caplog):
    monkeypatch.setattr(workers, "_SECONDS_OF_SILENCE", 0)
    monkeypatch.setattr(workers, "_SECONDS_BETWEEN_REPORTS", 0)
    with caplog.at_level(logging.INFO, "andrey"):
        for method in (andrey.direct_lingam, andrey.ica_lingam, andrey.bottom_up_parce_lingam):
            method(farm())
    for words in ("DirectLiNGAM: 3 of 5", "their parents", "FastICA: iteration", "ParceLiNGAM: 2"):
        assert words in caplog.text
