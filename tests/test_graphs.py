import pickle
from itertools import combinations

import networkx as nx
import numpy as np
import plain
import pytest
from hypothesis import given
from hypothesis import strategies as st

from andrey import GraphStructure, InputError


def graph(text, kind="dag", **keywords):
    return GraphStructure.from_edges([e.split() for e in text.split(",")], kind=kind, **keywords)


def test_the_mark_at_i_is_in_row_i():
    assert graph("a --> b").to_numpy().tolist() == [[0, 1], [2, 0]]
    assert graph("a o-> b", "pag").to_numpy().tolist() == [[0, 3], [2, 0]]


def test_arrowheads_are_written_on_the_right():
    found = graph("a <-- b,b <-o c,c --o d,d <-> e,e o-o f", "pag").edges()
    assert [" ".join(e) for e in found] == ["b --> a", "c o-> b", "d o-- c", "d <-> e", "e o-o f"]


@pytest.mark.parametrize(
    ("text", "kind", "reason"),
    [
        ("a --> b,b --> c,c --> a", "dag", "cycle"),
        ("a --> b,b --> c,c --> a", "pdag", "cycle"),
        ("a --> b,b --> c,c --> a", "pag", "cycle"),
        ("a --- b", "dag", "cannot hold"),
        ("a <-> b", "pdag", "cannot hold"),
        ("a o-> b", "cpdag", "cannot hold"),
        ("a --> b", "cpdag", "equivalence class"),
        ("a --- b,b --- c,c --- d,d --- a", "cpdag", "equivalence class"),
        ("a --> b,b --> c,a <-> c", "pag", "is a cause"),
    ],
)
def test_invalid_graphs_are_refused_unless_asked_for(text, kind, reason):
    with pytest.raises(InputError, match=reason):
        graph(text, kind)
    assert reason in graph(text, kind, validate=False).defect


@pytest.mark.parametrize(
    ("build", "reason"),
    [
        (lambda: graph("a --> a"), "itself"),
        (lambda: graph("a -> b"), "An edge is"),
        (lambda: graph("a --> b,b --> a"), "two different edges"),
        (lambda: graph("a --> b", "tree"), "kind must be"),
        (lambda: graph("rain --> b", labels=["Rain", "b"]), "did you mean 'Rain'"),
        (lambda: graph("a --> b", labels=["a", "b", "a"]), "unique"),
        (lambda: GraphStructure.from_numpy([[0, 1], [0, 0]]), "not an adjacency matrix"),
        (lambda: GraphStructure.from_numpy([[0, 1.5], [2, 0]]), "Marks must be"),
        (lambda: GraphStructure.from_numpy([[0, 257], [2, 0]]), "Marks must be"),
        (lambda: GraphStructure.from_numpy([[0, 1, 0]]), "square"),
        (lambda: GraphStructure.from_numpy(np.zeros((2, 2)), labels=["a"]), "1 labels for 2"),
    ],
)
def test_malformed_graphs_are_refused(build, reason):
    with pytest.raises(InputError, match=reason):
        build()


def test_a_graph_cannot_be_changed():
    marks = np.array([[0, 1], [2, 0]], np.int8)
    built = GraphStructure.from_numpy(marks)
    marks[:] = 0
    built.to_numpy()[:] = 0
    with pytest.raises(AttributeError):
        built.kind = "pag"
    assert pickle.loads(pickle.dumps(built)).edges() == [("x0", "-->", "x1")]


def test_four_nodes_have_543_dags_in_185_classes():
    found = [plain.as_graph(arrows) for arrows in plain.all_dags(4)]
    assert (len(set(found)), len({dag.to_cpdag() for dag in found})) == (543, 185)


@given(plain.dags())
def test_the_cpdag_has_the_arrows_that_equivalent_dags_share(arrows):
    members = plain.equivalent_dags(arrows)
    dag = plain.as_graph(arrows)
    cpdag = dag.to_cpdag()
    assert np.array_equal(cpdag.to_numpy(), plain.shared_marks(members))
    assert cpdag.defect is None
    assert any(np.array_equal(plain.arrows_of(cpdag.to_dag()), member) for member in members)
    assert dag.is_markov_equivalent(plain.as_graph(members[-1]))
    assert cpdag.skeleton() == {frozenset((f"x{a}", f"x{b}")) for a, b in np.argwhere(arrows)}
    assert cpdag.v_structures() == {tuple(f"x{v}" for v in t) for t in plain.colliders(arrows)}


def test_meek_rules_are_sound_and_complete_with_known_arrows():
    rng = np.random.default_rng(0)
    for _ in range(300):
        arrows = plain.random_dag(rng, 5, 0.7)
        known = arrows & (rng.random(arrows.shape) < 0.3)
        for a, c, b in plain.colliders(arrows):
            known[a, c] = known[b, c] = True
        members = [g for g in plain.equivalent_dags(arrows) if g[known].all()]
        start = GraphStructure.from_numpy((arrows | arrows.T) * 1 + known.T, kind="pdag")
        assert np.array_equal(start.apply_meek_rules().to_numpy(), plain.shared_marks(members))


def test_an_extension_is_found_exactly_when_one_exists():
    rng = np.random.default_rng(1)
    outcomes = set()
    for _ in range(300):
        arrows = plain.random_dag(rng, 5, 0.55)
        linked, known = arrows | arrows.T, arrows & (rng.random(arrows.shape) < 0.4)
        drawn = {(a, c, b) for a, c, b in plain.colliders(known) if not linked[a, b]}
        exists = any(
            g[known].all() and plain.colliders(g) == drawn for g in plain.orientations(linked)
        )
        pdag = GraphStructure.from_numpy(linked * 1 + known.T, kind="pdag")
        outcomes.add(exists)
        if exists:
            found = plain.arrows_of(pdag.to_dag())
            assert found[known].all()
            assert plain.colliders(found) == drawn
        else:
            with pytest.raises(InputError, match="No DAG"):
                pdag.to_dag()
    assert outcomes == {True, False}


@given(plain.dags(most=8), st.data())
def test_d_separation_agrees_with_networkx(arrows, data):
    cpdag, reference = plain.as_graph(arrows).to_cpdag(), plain.oracle(arrows)
    blockers = data.draw(st.sets(st.integers(0, len(arrows) - 1)))
    for i, j in combinations(range(len(arrows)), 2):
        rest = blockers - {i, j}
        found = cpdag.is_d_separated(f"x{i}", f"x{j}", [f"x{v}" for v in rest])
        assert found == reference(i, j, rest) == nx.is_d_separator(nx.DiGraph(arrows), i, j, rest)


def test_d_separation_refuses_overlapping_sets():
    with pytest.raises(InputError, match="share a node"):
        graph("a --> b").is_d_separated("a", "b", ["a"])


@given(plain.dags(), st.randoms(use_true_random=False))
def test_the_hash_ignores_node_order_and_nothing_else(arrows, random):
    dag = plain.as_graph(arrows)
    shuffled = GraphStructure.from_edges(dag.edges(), labels=random.sample(dag.labels, len(arrows)))
    assert shuffled.structure_hash == dag.structure_hash
    assert (plain.as_graph(arrows.T).structure_hash == dag.structure_hash) == (not arrows.any())


def test_networkx_arcs_run_from_cause_to_effect():
    mixed = graph("a --> b,b --- c", "pdag", labels="abcd")
    assert set(mixed.to_networkx().edges) == {("a", "b"), ("b", "c"), ("c", "b")}
    assert GraphStructure.from_networkx(nx.DiGraph([("a", "b")])).edges() == [("a", "-->", "b")]
    for original in (mixed, graph("a o-> b,b <-> c,c o-o d,d o-- e", "pag")):
        assert GraphStructure.from_networkx(original.to_networkx(), kind=original.kind) == original
