from itertools import combinations

import numpy as np
import plain
import plain_ancestral as slow
import pytest
from hypothesis import given

from andrey import GraphStructure, InputError
from andrey.data import simulate
from andrey.metrics import score


def graph(text, kind):
    return GraphStructure.from_edges([edge.split() for edge in text.split(",")], kind=kind)


def latent_models(count, seed, observed=(4, 7)):
    rng = np.random.default_rng(seed)
    for _ in range(count):
        seen = int(rng.integers(*observed))
        arrows = plain.random_dag(rng, seen + rng.integers(4), rng.uniform(0.25, 0.5))
        dag = plain.as_graph(arrows)
        yield arrows, seen, dag, dag.labels[seen:]


def test_the_mag_and_its_separations_follow_the_definitions():
    for arrows, seen, dag, hidden in latent_models(150, seed=0):
        mag, pag = dag.to_mag(hidden=hidden), dag.to_pag(hidden=hidden)
        assert np.array_equal(mag.to_numpy(), slow.mag_of_dag(arrows, range(seen)))
        assert mag.defect is None
        assert pag.is_equivalence_class()
        oracle = plain.oracle(arrows)
        for a, b in combinations(range(seen), 2):
            for blockers in list(slow.subsets(set(range(seen)) - {a, b}))[::3]:
                question = f"x{a}", f"x{b}", [f"x{v}" for v in blockers]
                assert mag.is_d_separated(*question) == oracle(a, b, blockers)
                assert pag.is_d_separated(*question) == oracle(a, b, blockers)


def test_the_pag_has_the_marks_that_all_equivalent_mags_share():
    checked = 0
    for _, _, dag, hidden in latent_models(170, seed=1):
        mag = dag.to_mag(hidden=hidden).to_numpy()
        if np.count_nonzero(mag) <= 14:
            expected = slow.shared_marks(slow.equivalent_mags(mag))
            assert np.array_equal(dag.to_pag(hidden=hidden).to_numpy(), expected)
            checked += 1
    assert checked > 100


@pytest.mark.parametrize(
    ("rule", "mag"),
    [
        (3, "a --> b,c --> b,t --> a,t --> c,t --> b"),
        (4, "t --> a,a <-> b,b <-> c,a --> c"),
        (4, "t --> a,a <-> b,b --> c,a --> c"),
        (4, "t --> a,a <-> e,e <-> b,b <-> c,a --> c,e --> c"),
        (5, "a --- b,b --- c,c --- d,d --- a"),
        (6, "a --- b,b --- c,c --- d,d --- a,a --> e"),
        (7, "a --- b,b --- c,c --- d,d --- a,a --> e,e --> f"),
        (8, "x --> a,y --> a,a --> b,b --> c,a --> c,x --> c,y --> c"),
        (9, "a --> b,a --> c,b --> d,c --> d"),
        (10, "a --> b,a --> c,b --> d,c --> d,a --> d"),
    ],
)
def test_each_rule_against_enumeration(rule, mag):
    built = graph(mag, "mag")
    members = slow.equivalent_mags(built.to_numpy(), selection=rule in (5, 6, 7))
    assert np.array_equal(built.to_pag().to_numpy(), slow.shared_marks(members))
    assert built.to_pag().is_equivalence_class()


@given(plain.dags(most=7))
def test_with_nothing_hidden_the_pag_keeps_within_the_cpdag(arrows):
    dag = plain.as_graph(arrows)
    pag, cpdag = dag.to_pag().to_numpy(), dag.to_cpdag().to_numpy()
    assert np.array_equal(pag == 2, cpdag == 2)
    assert dag.to_cpdag().to_pag() == dag.to_pag()
    assert score(dag.to_pag(), dag)["shd_endpoint"] == 0


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("a o-> b", "cannot hold"),
        ("a --> b,b --> c,a <-> c", "is a cause"),
        ("a --- b,c --> b", "has an arrowhead"),
        ("a <-> b,b <-> c,c <-> d,b --> d,c --> a", "nothing separates 'a' and 'd'"),
    ],
)
def test_invalid_mags(text, reason):
    with pytest.raises(InputError, match=reason):
        graph(text, "mag")


@pytest.mark.parametrize(
    "text",
    ["a o-> b", "a <-> b", "a o-> b,b o-o c", "a o-o b,b o-o c,c o-o d,d o-o a", "a --> c,b o-> c"],
)
def test_marks_that_no_class_has(text):
    assert not graph(text, "pag").is_equivalence_class()


def test_visible_edges():
    assert graph("a --> b", "mag").visible_edges() == []
    assert graph("c o-> a,d o-> a,a --> b", "pag").visible_edges() == [("a", "-->", "b")]
    through_colliders = graph("c --> v,v <-> a,v --> b,a --> b", "mag")
    assert set(through_colliders.visible_edges()) == {("v", "-->", "b"), ("a", "-->", "b")}


def test_an_edge_that_hides_a_common_cause_is_never_visible():
    confounded = 0
    for arrows, seen, dag, hidden in latent_models(400, seed=2):
        visible = dag.to_mag(hidden=hidden).visible_edges()
        for a, b in np.argwhere(arrows[:seen, :seen]):
            if (arrows[seen:, a] & arrows[seen:, b]).any():
                confounded += 1
                assert (f"x{a}", "-->", f"x{b}") not in visible
    assert confounded > 100


def test_hiding_needs_a_dag_and_known_names():
    dag = graph("h --> a,h --> b", "dag")
    assert dag.to_pag(hidden=["h"]).edges() == [("a", "o-o", "b")]
    with pytest.raises(InputError, match="no node 'z'"):
        dag.to_pag(hidden=["z"])
    with pytest.raises(InputError, match="Only a DAG"):
        dag.to_cpdag().to_pag(hidden=["h"])


def test_the_latent_regime_hides_one_variable_in_ten():
    latent, whole = simulate("latent_gauss_er", d=800), simulate("linear_gauss_er", d=800)
    assert latent.data.shape == (8000, 720)
    assert latent.data.equals(whole.data.iloc[:, :720])
    assert latent.truth == whole.truth.to_pag(hidden=whole.truth.labels[720:])
    assert latent.truth.is_equivalence_class()
    assert "<->" in {edge.mark for edge in latent.truth.edges()}
