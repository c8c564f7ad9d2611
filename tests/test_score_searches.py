import functools
import random

import numpy as np
import plain
import pytest
from causallearn.search.PermutationBased.BOSS import boss as peer_boss
from causallearn.search.PermutationBased.GRaSP import grasp as peer_grasp
from causallearn.search.ScoreBased.GES import ges as peer_ges

import andrey
from andrey import GraphStructure, InputError, Knowledge
from andrey.data import load_dataset, simulate

SEARCHES = ["auto", "ges", "xges", "boss", "grasp", "hc", "tabu", "exact_search"]
TIE = 1e-3


def sample(seed, d, degree=3, n=None, weights=(0.5, 2)):
    return simulate("linear_gauss_er", d=d, n=n, degree=degree, weights=weights, seed=seed)


def dag_of(result):
    return plain.arrows_of(result.structure.to_dag())


def shd(dataset, **params):
    return andrey.metrics.score(andrey.fit(dataset.table, **params), dataset.truth)["shd"]


def cached_bic(values):
    family = functools.cache(lambda y, parents: plain.family_bic(values, y, parents))
    return lambda dag: sum(
        family(y, tuple(np.flatnonzero(column))) for y, column in enumerate(dag.T)
    )


@pytest.mark.parametrize("method", SEARCHES)
def test_the_reported_score_is_the_graphs_bic(method):
    for seed in range(10):
        values = sample(seed, 12, degree=4).table.values
        result = andrey.fit(values, method=method, lambda_value=1.5)
        assert result.metadata["score"] == pytest.approx(plain.bic(values, dag_of(result), 1.5))


@pytest.mark.parametrize("method", SEARCHES)
@pytest.mark.parametrize("limit", [0, 1, 2])
def test_max_parents_is_a_true_limit(method, limit):
    for seed in range(10):
        result = andrey.fit(sample(seed, 10, degree=5).table, method=method, max_parents=limit)
        assert dag_of(result).sum(axis=0).max() == limit
    known = Knowledge(required=[(f"x{i}", "x0") for i in (1, 2, 3)])
    with pytest.raises(InputError, match="requires 3 parents for 'x0'"):
        andrey.fit(sample(0, 10).table, method=method, max_parents=limit, knowledge=known)


@functools.cache
def every_dag(d):
    return np.array(list(plain.all_dags(d)))


@pytest.mark.parametrize(
    ("d", "seed"), [(2, 0), (3, 0), *((4, s) for s in range(12)), (5, 0), (5, 1), (5, 2)]
)
def test_exact_search_agrees_with_trying_every_dag(d, seed):
    values = sample(seed, d, degree=2, n=60, weights=(0.2, 1)).table.values
    dags = every_dag(d)
    costs = np.array(list(map(cached_bic(values), dags)))
    known = Knowledge(required=[("x0", "x1")], forbidden=[(f"x{d - 1}", "x0")])
    for params, allowed in [
        ({}, slice(None)),
        ({"max_parents": 1}, dags.sum(axis=1).max(axis=1) <= 1),
        ({"knowledge": known}, dags[:, 0, 1] & ~dags[:, d - 1, 0]),
    ]:
        found = andrey.exact_search(values, lambda_value=1, **params)
        assert plain.bic(values, dag_of(found)) == pytest.approx(costs[allowed].min(), abs=TIE)


def test_exact_search_takes_twenty_variables_and_refuses_too_many():
    dataset = sample(0, 20, degree=2, n=1000)
    best = andrey.exact_search(dataset.table, lambda_value=3)
    assert best.structure.is_markov_equivalent(dataset.truth)
    with pytest.raises(InputError, match="23 columns at most"):
        andrey.exact_search(sample(0, 24, n=100).table)


@pytest.mark.slow
def test_how_often_each_search_reaches_the_optimum():
    reached = dict.fromkeys(SEARCHES, 0)
    for seed in range(50):
        table = sample(seed, 10, n=200).table
        best = andrey.exact_search(table, model="linear").metadata["score"]
        for method in SEARCHES:
            cost = andrey.fit(table, method=method, model="linear").metadata["score"]
            assert cost > best - TIE
            reached[method] += cost < best + TIE
    assert reached["auto"] >= 49
    assert min(reached["boss"], reached["grasp"]) >= 40
    assert reached["xges"] > reached["ges"]
    assert reached["tabu"] > reached["hc"]


@pytest.mark.parametrize("seed", range(60))
def test_ges_gives_causal_learns_cpdag(seed):
    weights = (0.5, 2) if seed % 3 else (0.2, 0.9)
    values = sample(seed, 5 + seed % 8, degree=2 + seed % 3, weights=weights).table.values
    marks = andrey.ges(values, lambda_value=1).structure.to_numpy()
    assert np.array_equal(
        np.array([0, -1, 1])[marks], peer_ges(values, lambda_value=0.5)["G"].graph
    )


@pytest.mark.parametrize("seed", range(20))
def test_xges_ends_where_no_dag_of_its_class_has_a_better_neighbour(seed):
    values = sample(seed, 6, degree=3.5, n=80).table.values
    cost, dag = cached_bic(values), dag_of(andrey.xges(values, lambda_value=1))
    around = [
        near for member in plain.equivalent_dags(dag) for near in plain.neighbouring_dags(member)
    ]
    assert min(map(cost, around)) > cost(dag) - TIE


@pytest.mark.parametrize("seed", range(20))
def test_hill_climbing_takes_the_steps_of_a_plain_one(seed):
    """Tiers leave each edge one direction, and so no ties for the two to break differently."""
    values = sample(seed, 8, degree=4).table.values
    cost, dag = cached_bic(values), np.zeros((8, 8), bool)
    while True:
        step = min((g for g in plain.neighbouring_dags(dag) if not np.tril(g).any()), key=cost)
        if cost(step) >= cost(dag):
            break
        dag = step
    known = Knowledge(tiers=[[f"x{i}"] for i in range(8)])
    assert np.array_equal(dag_of(andrey.hc(values, lambda_value=1, knowledge=known)), dag)


@pytest.mark.parametrize("seed", range(20))
def test_from_any_start_hill_climbing_and_tabu_end_at_a_local_optimum(seed):
    values = sample(seed, 9, degree=4).table.values
    cost, start = cached_bic(values), plain.random_dag(np.random.default_rng(seed), 9, 0.4)
    ends = [
        dag_of(f(values, lambda_value=1, start=plain.as_graph(start)))
        for f in (andrey.hc, andrey.tabu)
    ]
    assert cost(ends[1]) - TIE < cost(ends[0]) < cost(start)
    for dag in ends:
        assert min(map(cost, plain.neighbouring_dags(dag))) > cost(dag) - TIE


def test_a_start_graph_is_used_and_checked():
    frame = plain.farm()
    best = andrey.fit(frame)
    result = andrey.hc(frame, start=best)
    assert set(result.structure.edges()) == plain.FARM_EDGES
    assert '"start"' in result.to_json()
    for params, reason in [
        ({"start": GraphStructure.from_edges([("rain", "-->", "snow")])}, "lack: 'snow'"),
        ({"start": best, "knowledge": Knowledge(forbidden=[("rain", "crop")])}, "forbids"),
        ({"start": best, "knowledge": Knowledge(required=[("sales", "rain")])}, "cycle"),
        ({"start": best, "max_parents": 1}, "has 2 parents for 'crop'"),
    ]:
        with pytest.raises(InputError, match=reason):
            andrey.hc(frame, **params)


def test_a_dag_says_which_arrows_the_data_leave_open():
    result = andrey.exact_search(plain.farm()[["crop", "price", "sales"]])
    assert sorted(result.metadata["reversible"]) == sorted(
        [a, b] for a, _, b in result.structure.edges()
    )
    assert "2 of these arrows point the other way" in str(result)
    assert andrey.exact_search(plain.farm()).metadata["reversible"] == []


@pytest.mark.parametrize(("method", "peer"), [("boss", peer_boss), ("grasp", peer_grasp)])
@pytest.mark.slow
def test_order_searches_score_as_well_as_causal_learns(method, peer):
    as_good = 0
    for seed in range(40):
        values = sample(seed, 16, degree=2 + seed % 3).table.values
        random.seed(seed)
        theirs = peer(values, parameters={"lambda_value": 1}, verbose=False).graph
        their_dag = GraphStructure.from_numpy(np.array([0, 2, 1])[theirs], kind="pdag").to_dag()
        ours = andrey.fit(values, method=method, lambda_value=2).metadata["score"]
        as_good += ours < plain.bic(values, plain.arrows_of(their_dag), 2) + TIE
    assert as_good >= 36


@pytest.mark.parametrize("method", ["auto", "boss", "grasp"])
def test_the_causal_order_agrees_with_the_arrows(method):
    frame = sample(3, 15).data.assign(constant=1)
    result = andrey.fit(frame, method=method)
    assert sorted(result.metadata["causal_order"]) == list(range(16))
    rank = np.argsort(result.metadata["causal_order"])
    assert all(rank[a] < rank[b] for a, b in np.argwhere(plain.arrows_of(result.structure)))


def test_restarts_never_lose_and_sometimes_gain():
    tables = [load_dataset("alarm", seed=seed).table for seed in range(5)]
    scores = np.array(
        [[andrey.boss(t, restarts=k).metadata["score"] for k in (0, 3, 20)] for t in tables]
    )
    assert np.all(np.diff(scores) < TIE)
    assert scores[:, 2].sum() < scores[:, 0].sum() - 10


@pytest.mark.parametrize(
    ("make", "most"),
    [
        (lambda seed: sample(seed, 100, degree=2), 2),
        (lambda seed: sample(seed, 400, degree=2), 4),
        (lambda seed: sample(seed, 50, degree=8, n=1000), 5),
        (lambda seed: load_dataset("alarm", seed=seed), 3),
        (lambda seed: load_dataset("hepar2", seed=seed), 10),
        (lambda seed: load_dataset("andes", seed=seed), 80),
    ],
    ids=["d100", "d400", "dense", "alarm", "hepar2", "andes"],
)
@pytest.mark.slow
def test_the_default_is_nearly_exact(make, most):
    assert np.median([shd(make(seed)) for seed in range(5)]) <= most


def test_the_default_keeps_up_with_textbook_ges_on_weak_data():
    weak = [sample(seed, 20, degree=2, weights=(0.1, 0.5)) for seed in range(40)]
    for datasets in (weak, [load_dataset("sachs")]):
        textbook = np.median([shd(one, method="ges", lambda_value=1) for one in datasets])
        assert np.median([shd(one) for one in datasets]) <= textbook + 1


def test_the_default_ignores_threads_order_and_units_on_nearly_singular_data():
    frame = load_dataset("andes", seed=1).data
    rng = np.random.default_rng(0)
    changed = frame.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=0)
    changed *= rng.choice([-1, 1], 223) * rng.uniform(0.01, 100, 223)
    first, second = andrey.fit(frame, threads=1), andrey.fit(changed, threads=2)
    assert first.structure == second.structure
    assert first.metadata["score"] == second.metadata["score"]


@pytest.mark.parametrize("method", SEARCHES)
def test_nearly_singular_data_give_the_right_skeleton(method):
    rng = np.random.default_rng(0)
    a, b, first, second = rng.normal(size=(4, 500))
    total = a + b + 1e-6 * first
    result = andrey.fit(np.column_stack([a, b, total, b + second]), method=method, lambda_value=2)
    assert np.isfinite(result.metadata["score"])
    assert {frozenset(("x0", "x2")), frozenset(("x1", "x2"))} <= result.structure.skeleton()


def test_a_time_limit_returns_the_best_so_far():
    table = load_dataset("hepar2").table
    cut, longer = (andrey.fit(table, time_limit=seconds) for seconds in (1e-9, 0.3))
    assert cut.structure.defect is None
    assert "time limit" in cut.metadata["notes"][0]
    assert longer.metadata["score"] <= cut.metadata["score"]


@pytest.mark.parametrize("method", ["auto", "ges", "boss"])
def test_more_columns_than_rows(method):
    dataset = sample(0, 200, degree=2, n=100)
    assert shd(dataset, method=method) < 100


@pytest.mark.parametrize("method", SEARCHES[:-1])
def test_true_tiers_do_not_hurt(method):
    with_tiers = without = 0
    for seed in range(8):
        dataset = sample(seed, 30, n=600)
        order = andrey.boss(
            dataset.table,
            knowledge=Knowledge(required=[(a, b) for a, _, b in dataset.truth.edges()]),
        )
        names = [f"x{v}" for v in order.metadata["causal_order"]]
        for known in (None, Knowledge(tiers=[names[:10], names[10:20], names[20:]])):
            found = andrey.fit(dataset.table, method=method, knowledge=known).structure
            errors = len(found.skeleton() ^ dataset.truth.skeleton())
            with_tiers, without = (
                (with_tiers + errors, without) if known else (with_tiers, without + errors)
            )
    assert with_tiers <= without + 3
