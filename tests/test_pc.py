import logging
import threading

import numpy as np
import plain
import pytest
from causallearn.search.ConstraintBased.PC import pc as peer_pc

import andrey
from andrey import InputError, Knowledge
from andrey.data import load_dataset, read_table, simulate
from andrey.graphs.adjacency import graph_of, unshielded_triples
from andrey.independence.base import IndependenceTest
from andrey.independence.fisher_z import FisherZ
from andrey.methods.constraints import passes
from andrey.methods.constraints.reconcile import reconcile

RULES = ["maxp", "majority", "conservative", "sepsets"]
TEXTBOOK = {"alpha": 0.05, "collider_rule": "sepsets"}


def shd(dataset, **params):
    return andrey.metrics.score(andrey.pc(dataset.table, **params), dataset.truth)["shd"]


@pytest.mark.parametrize("dags", [150, pytest.param(1000, marks=pytest.mark.slow)])
def test_an_oracle_gives_the_true_cpdag(dags):
    rng = np.random.default_rng(0)
    for trial in range(dags):
        arrows = plain.random_dag(rng, rng.integers(3, 9), rng.uniform(0.15, 0.6))
        truth, test = plain.as_graph(arrows).to_cpdag(), plain.oracle(arrows)
        for rule in {"maxp", RULES[trial % 4]}:
            result = andrey.pc(np.zeros((1, len(arrows))), indep_test=test, collider_rule=rule)
            assert result.structure == truth
            assert result.metadata["conflicts"] == result.metadata["undecided"] == []


def test_an_oracle_and_true_knowledge_give_all_that_can_be_known():
    rng = np.random.default_rng(1)
    for trial in range(200):
        arrows = plain.random_dag(rng, 5, 0.5)
        required = arrows & (rng.random((5, 5)) < 0.2)
        forbidden = ~arrows & ~np.eye(5, dtype=bool) & (rng.random((5, 5)) < 0.4)
        required_names, forbidden_names = (
            [(f"x{a}", f"x{b}") for a, b in np.argwhere(flags)] for flags in (required, forbidden)
        )
        result = andrey.pc(
            np.zeros((1, 5)),
            indep_test=plain.oracle(arrows),
            collider_rule=RULES[trial % 4],
            knowledge=Knowledge(required=required_names, forbidden=forbidden_names),
        )
        members = [
            g for g in plain.equivalent_dags(arrows) if g[required].all() and not g[forbidden].any()
        ]
        assert np.array_equal(result.structure.to_numpy(), plain.shared_marks(members))


@pytest.mark.parametrize("seed", range(120))
def test_the_textbook_rule_gives_causal_learns_graph(seed):
    weights = (0.5, 2) if seed % 3 else (0.3, 0.9)
    dataset = simulate(
        "linear_gauss_er", d=8 + seed % 13, degree=2 + seed % 2, weights=weights, seed=seed
    )
    peer = peer_pc(dataset.table.values, 0.05, "fisherz", show_progress=False).G.graph
    result = andrey.pc(dataset.data, **TEXTBOOK)
    assert np.array_equal(np.array([0, -1, 1])[result.structure.to_numpy()], peer)
    assert result.structure.kind == "pdag" or result.structure.defect is None


def test_sachs_has_the_published_shd():
    assert shd(load_dataset("sachs"), **TEXTBOOK) == 11


@pytest.mark.parametrize("seed", range(24))
def test_the_compiled_passes_agree_with_one_regression_per_test(seed):
    values = simulate(
        "linear_gauss_er", d=9, degree=3, n=150, weights=(0.3, 1), seed=seed
    ).table.values
    known = Knowledge(
        tiers=[["x0", "x1"], ["x2", "x3"]],
        required=[("x4", "x5")],
        forbidden=[("x6", "x7"), ("x7", "x6")],
    )
    params = {
        "alpha": 0.1,
        "collider_rule": RULES[seed % 4],
        "knowledge": known if seed % 3 else None,
    }
    slow = andrey.pc(values, indep_test=plain.fisher_z(values), **params)
    assert andrey.pc(values, **params).structure == slow.structure


def test_single_p_values_agree_with_regression():
    values = plain.farm(60).to_numpy()
    test = FisherZ(np.corrcoef(values.T), 60)
    for question in [(0, 1, ()), (1, 4, (3,)), (0, 1, (2, 3, 4))]:
        assert np.exp(test.log_p(*question)) == pytest.approx(plain.fisher_z(values)(*question))


def test_threads_do_not_change_the_result(monkeypatch):
    table = simulate("linear_gauss_er", d=60, degree=4, weights=(0.3, 0.9)).table
    expected = andrey.pc(table, alpha=0.1).to_json()
    monkeypatch.setattr(passes, "_WORTH_THREADS", 0)
    assert {andrey.pc(table, alpha=0.1, threads=n).to_json() for n in (1, 2, 3, 7)} == {expected}


def test_each_verdict_is_kept_unless_stronger_ones_rule_it_out():
    rng = np.random.default_rng(2)
    for _ in range(150):
        arrows = plain.random_dag(rng, 6, 0.5)
        linked = arrows | arrows.T
        triples = rng.permutation(unshielded_triples(graph_of(linked)))
        verdicts = rng.random(len(triples)) < 0.5
        left = [plain.colliders(dag) for dag in plain.orientations(linked)]
        for triple, verdict in zip(map(tuple, triples.tolist()), verdicts, strict=True):
            left = [found for found in left if (triple in found) == verdict] or left
        rank = reconcile(graph_of(linked), triples, verdicts).argsort()
        assert plain.colliders(linked & (rank[:, None] < rank)) == left[0]


def test_conflicting_tests_still_give_a_cpdag_and_are_listed(tmp_path):
    kinds, conflict_types = set(), set()
    for seed in range(150):
        table = simulate("linear_gauss_er", d=12, n=120, degree=4, seed=seed).table
        for rule in RULES[:3]:
            result = andrey.pc(table, collider_rule=rule)
            assert (result.structure.kind, result.structure.defect) == ("cpdag", None)
            for conflict in result.metadata["conflicts"]:
                a, c, b = conflict["nodes"]
                drawn = (min(a, b), c, max(a, b)) in result.structure.v_structures()
                assert conflict["type"] == ("collider_added" if drawn else "collider_dropped")
        textbook = andrey.pc(table, **TEXTBOOK)
        kinds.add(textbook.structure.kind)
        if textbook.structure.kind == "pdag":
            conflict_types |= {conflict["type"] for conflict in textbook.metadata["conflicts"]}
            textbook.save(tmp_path / "result.json")
            assert andrey.load(tmp_path / "result.json").structure == textbook.structure
    assert kinds == {"cpdag", "pdag"}
    assert {"cycle", "no_extension"} <= conflict_types


@pytest.mark.parametrize("name", ["tangle_a", "tangle_b"])
def test_the_tangled_samples(inputs, name):
    result = andrey.pc(read_table(inputs / f"{name}.csv"))
    assert (result.structure.kind, result.structure.defect) == ("cpdag", None)
    assert result.metadata["conflicts"]


def test_forbidden_directions_that_force_a_cycle_cost_one_edge():
    known = Knowledge(forbidden=[("x0", "x1"), ("x1", "x2"), ("x2", "x0")])
    result = andrey.pc(np.zeros((1, 3)), indep_test=lambda *_: 0.0, knowledge=known)
    assert len(result.structure.edges()) == 2
    assert [conflict["type"] for conflict in result.metadata["conflicts"]] == ["edge_dropped"]


def test_max_depth_bounds_every_test_and_is_noted():
    asked = []
    result = andrey.pc(
        np.zeros((1, 6)),
        indep_test=lambda i, j, given: asked.append(given) or i * j / 20,
        max_depth=1,
    )
    assert max(map(len, asked)) == 1
    assert "more than 1 variable" in result.metadata["notes"][0]
    assert len(andrey.pc(plain.farm(), max_depth=0).structure.edges()) == 9


def test_a_users_test_runs_on_the_callers_thread():
    threads = set()
    andrey.pc(plain.farm(), indep_test=lambda *_: threads.add(threading.current_thread()) or 0.0)
    assert threads == {threading.current_thread()}


@pytest.mark.parametrize("answer", [None, "0.5", float("nan"), 1.5])
def test_a_test_must_return_a_p_value(answer):
    with pytest.raises(InputError, match="no p-value"):
        andrey.pc(plain.farm(), indep_test=lambda *_: answer)


def test_a_long_pass_is_announced_and_goes_on(caplog):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(2000, 1)) + 0.3 * rng.normal(size=(2000, 100))
    with caplog.at_level(logging.INFO, "andrey"):
        result = andrey.pc(values, alpha=0.05, max_depth=2)
    assert "47,054,700 tests given 2 variables" in caplog.text  # 100 * 99 * C(98, 2)
    assert "max_depth=1" in caplog.text
    assert result.structure.defect is None


def test_the_default_alpha_suits_large_and_weak_data():
    assert (
        np.median([shd(simulate("linear_gauss_er", d=400, seed=seed)) for seed in range(3)]) <= 60
    )
    weak = [simulate("linear_gauss_er", d=20, weights=(0.1, 0.5), seed=seed) for seed in range(50)]
    assert np.median([shd(one) for one in weak]) <= np.median(
        [shd(one, alpha=0.05) for one in weak]
    )


def star(children, rows=2000):
    rng = np.random.default_rng(0)
    hub = rng.normal(size=(rows, 1))
    return np.column_stack([hub, hub + rng.normal(size=(rows, children))])


@pytest.mark.parametrize("method", [andrey.pc, andrey.fci])
@pytest.mark.parametrize("as_flags", [False, True])
def test_the_defaults_finish_on_a_hub_and_name_it(method, as_flags):
    values = star(100)
    if as_flags:
        values = (values[:, :1] > 0) ^ (np.random.default_rng(1).random(values.shape) < 0.25)
        values[:, 0] = star(100)[:, 0] > 0
    result = method(values)
    assert {frozenset(("x0", f"x{v}")) for v in range(1, 101)} <= result.structure.skeleton()
    assert len(result.structure.edges()) < 120
    assert any("many neighbours of 'x0'" in note for note in result.metadata["notes"])


def test_a_hub_limits_no_other_variable_and_no_textbook_search(monkeypatch):
    monkeypatch.setattr(IndependenceTest, "budget", 200)
    arrows = np.zeros((17, 17), bool)
    arrows[0, 1:11] = arrows[11, 12:16] = arrows[12:16, 16] = True  # a star, and a wide diamond
    truth, oracle = plain.as_graph(arrows).to_cpdag(), plain.oracle(arrows)

    def largest_set(**params):
        sizes = []
        test = lambda i, j, given: sizes.append(len(given)) or oracle(i, j, given)  # noqa: E731
        result = andrey.pc(np.zeros((1, 17)), indep_test=test, **params)
        assert result.structure == truth
        return max(sizes), len(result.metadata["notes"])

    assert largest_set() == (4, 1)
    assert largest_set(collider_rule="sepsets") == largest_set(max_depth=20) == (9, 0)


def test_the_children_of_a_hub_are_not_judged_by_each_other(monkeypatch):
    """Each child would do as a set for each pair, and one of so many does best by chance."""
    asked = []
    test = plain.fisher_z(star(25, rows=300))
    counted = lambda *question: asked.append(question) or test(*question)  # noqa: E731
    result = andrey.pc(np.zeros((1, 26)), indep_test=counted, alpha=1e-4, max_depth=1)
    few = len(asked)
    assert not result.structure.v_structures()
    monkeypatch.setattr(passes, "_MOST_SETS_OF_A_PASS", 10**9)
    andrey.pc(np.zeros((1, 26)), indep_test=counted, alpha=1e-4, max_depth=1)
    assert few < len(asked) - few
