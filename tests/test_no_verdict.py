"""Columns that share few rows or none: no edge and no direction rests on them."""

import numpy as np
import pandas as pd
import pytest

import andrey
from andrey import Knowledge

ROWS = 2000


def field(weights, seed=0):
    """Columns in causal order, from `{effect: [causes]}`."""
    rng, frame = np.random.default_rng(seed), pd.DataFrame(index=range(ROWS))
    for name, causes in weights.items():
        frame[name] = 0.8 * frame[causes].sum(axis=1) + rng.normal(size=ROWS)
    return frame


def apart(frame, a, b, shared=0):
    row = np.arange(ROWS)
    return frame.assign(
        **{a: frame[a].where(row < ROWS // 2 + shared), b: frame[b].where(row >= ROWS // 2)}
    )


def typed(frame, test):
    if test in ("chisq", "gsq"):
        return frame.apply(lambda column: pd.qcut(column, 3, labels=[*"lmh"]))
    if test == "mixed":
        return frame.assign(a=pd.qcut(frame.a, 3, labels=[*"lmh"]))
    return frame


def says(result, text):
    return any(text in note for note in result.metadata["notes"])


FORK = field({"z": [], "a": ["z"], "b": ["z"]})
COLLIDER = field({"a": [], "b": [], "z": ["a", "b"]})


@pytest.mark.parametrize("shared", [0, 3, 12])
@pytest.mark.parametrize("method", ["pc", "fci", "gfci"])
@pytest.mark.parametrize("test", ["fisherz", "mixed", "chisq", "gsq", "rcot"])
def test_no_collider_comes_from_a_pair_without_rows(method, test, shared):
    for frame in (FORK, COLLIDER):
        result = andrey.fit(
            typed(apart(frame, "a", "b", shared), test), method=method, indep_test=test
        )
        assert result.structure.skeleton() == {frozenset("az"), frozenset("bz")}
        assert {edge.mark for edge in result.structure.edges()} <= {"---", "o-o"}
        assert says(result, "'a' and 'b'. No edge")


@pytest.mark.parametrize("method", ["pc", "fci"])
def test_weak_edges_need_more_shared_rows_than_strong_ones(method):
    rng = np.random.default_rng(0)
    for _ in range(20):
        z = rng.normal(size=ROWS)
        weak = pd.DataFrame({v: 0.3 * z + rng.normal(size=ROWS) for v in "ab"}).assign(z=z)
        assert ">" not in str(
            andrey.fit(apart(weak, "a", "b", 80), method=method).structure.edges()
        )
    strong = andrey.fit(apart(COLLIDER, "a", "b", 400), method=method)
    assert all(">" in mark and end == "z" for _, mark, end in strong.structure.edges())
    assert not says(strong, "No edge joins")


@pytest.mark.parametrize("method", ["pc", "fci", "gfci"])
def test_other_pairs_still_orient_the_edges(method):
    frame = field({"r": [], "s": [], "z": ["r", "s"], "a": ["z"], "b": ["z"]})
    result = andrey.fit(apart(frame, "a", "b"), method=method)
    assert {("z", "-->", "a"), ("z", "-->", "b")} <= set(result.structure.edges())
    assert not says(result, "conditional tests")


@pytest.mark.parametrize("method", ["pc", "fci", "gfci"])
def test_no_direction_is_passed_on_through_such_a_pair(method):
    """`b` is a third cause of `z`, and would be taken for its effect."""
    frame = field({"r": [], "s": [], "b": [], "z": ["r", "s", "b"]})
    frame = apart(apart(frame, "r", "b"), "s", "b")
    result = andrey.fit(frame, method=method)
    marks = {frozenset((a, b)): mark for a, mark, b in result.structure.edges()}
    assert marks[frozenset("bz")] in ("---", "o-o")
    assert ">" in marks[frozenset("rz")]
    assert result.structure.defect is None
    known = andrey.fit(frame, method=method, knowledge=Knowledge(required=[("b", "z")]))
    assert ("b", "-->", "z") in known.structure.edges()


@pytest.mark.parametrize("test", ["fisherz", "mixed", "chisq", "rcot"])
def test_an_edge_stays_and_is_named_if_only_its_conditional_tests_lack_rows(test):
    frame = FORK.mask(np.arange(ROWS)[:, None] % 3 == np.arange(3))
    result = andrey.pc(typed(frame, test), indep_test=test)
    assert len(result.structure.edges()) == 3
    assert says(result, "Some conditional tests of 'a' and 'b'; 'a' and 'z'; 'b' and 'z'")


@pytest.mark.parametrize("test", ["mixed", "chisq"])
def test_a_question_asked_of_one_group_does_not_part_that_group_from_its_effects(test):
    frame = field({"a": [], "y": ["a"], "asked": ["y"]})
    frame = frame.assign(a=frame.a > 0, asked=frame.asked.where(frame.a > 0))
    if test == "chisq":
        frame = frame.assign(y=frame.y > 0, asked=pd.qcut(frame.asked, 2))
    result = andrey.pc(frame)
    assert result.structure.edges() == [("a", "---", "y"), ("y", "---", "asked")]
    assert says(result, "'a' and 'asked'. No edge")


@pytest.mark.parametrize("shared", [0, 3, 12])
@pytest.mark.parametrize("kind", ["fisherz", "mixed", "chisq"])
@pytest.mark.parametrize("method", ["auto", "ges", "hybrid"])
def test_a_score_orients_nothing_from_such_a_pair(method, kind, shared):
    for frame in (FORK, COLLIDER):
        result = andrey.fit(typed(apart(frame, "a", "b", shared), kind), method=method)
        assert result.structure.skeleton() == {frozenset("az"), frozenset("bz")}
        assert {edge.mark for edge in result.structure.edges()} == {"---"}
        assert says(result, "'a' and 'b'. No edge")


def test_a_dag_lists_the_arrows_that_rest_on_such_a_pair():
    result = andrey.exact_search(apart(COLLIDER, "a", "b", 12))
    assert len(result.metadata["reversible"]) == 2


@pytest.mark.parametrize("method", ["pc", "fci"])
@pytest.mark.parametrize("test", ["fisherz", "mixed", "chisq", "gsq", "rcot"])
def test_check_names_the_pairs_that_it_could_not_test(method, test):
    frame = typed(
        apart(field({"r": [], "s": [], "a": [], "z": ["r", "s", "a"]}), "r", "a", 3), test
    )
    found = andrey.check(andrey.fit(frame, method=method, indep_test=test), frame, indep_test=test)
    assert found.passed
    [facts] = [facts for facts in found.to_dict()["note_facts"] if facts["topic"] == "evidence"]
    assert ["a", "r"] in facts["pairs"]
    assert any("'a' and 'r'" in note for note in found.notes)


def test_an_edge_without_rows_has_no_p_value_and_is_not_pruned(tmp_path):
    graph = andrey.GraphStructure.from_edges([("a", "-->", "b"), ("z", "-->", "a")])
    tested = andrey.independence_test(graph, apart(FORK, "a", "b"), prune=True)
    assert tested.structure == graph
    assert tested.tests.set_index("source").p_value.isna().to_dict() == {"a": True, "z": False}
    assert "a --> b: too few rows" in str(tested)
    tested.save(tmp_path / "tested.json")
    assert andrey.load(tmp_path / "tested.json").metadata == tested.metadata


def test_a_graph_that_must_have_a_collider_at_such_a_pair_can_be_checked():
    causes = {name: [] for name in "pqrs"} | {"a": ["p", "q"], "b": ["r", "s", "a"]}
    frame = field(causes)
    for wave, unasked in enumerate(["rsb", "pqrs", "pqa"]):
        frame.loc[wave::3, list(unasked)] = np.nan
    edges = [(v, "-->", w) for w in "ab" for v in causes[w][:2]] + [("a", "---", "b")]
    graph = andrey.GraphStructure.from_edges(edges, kind="pdag")
    assert len(andrey.independence_test(graph, frame, given_parents=True).tests) == 5
    assert andrey.graph_score(graph, frame) < 0
    found = andrey.check(graph, frame, alpha=0.01)
    assert found.tests
    assert found.passed
