"""What to set next, against brute force."""

import json
from itertools import combinations, pairwise

import numpy as np
import plain
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import andrey
from andrey import GraphStructure, InputError


def left_open(truth, members, chosen):
    """The edges that differ among the DAGs which answer these experiments as the truth does."""
    alike = [m for m in members if np.array_equal(m[:, chosen], truth[:, chosen])]
    return int((truth & ~np.all(alike, axis=0)).sum())


@settings(max_examples=120)
@given(plain.dags(), st.booleans())
def test_ranking_and_set_equal_brute_force(arrows, knows_an_arrow):
    members, d = plain.equivalent_dags(arrows), len(arrows)
    if knows_an_arrow and arrows.any():
        members = [m for m in members if m[*np.argwhere(arrows)[0]]]
    graph = GraphStructure.from_numpy(plain.shared_marks(members), kind="pdag")
    found, count = andrey.next_experiment(graph), left_open(arrows, members, [])
    assert (len(found.open_edges), found.is_exact) == (count, True)

    expected = {}
    for v, name in enumerate(graph.labels):
        settled = [count - left_open(truth, members, [v]) for truth in members]
        if max(settled):
            expected[name] = min(settled), pytest.approx(np.mean(settled)), max(settled)
    assert {c.name: c[1:] for c in found.ranking} == expected
    assert [c.worst for c in found.ranking] == sorted(c.worst for c in found.ranking)[::-1]

    def settles_all(chosen):
        return not any(left_open(truth, members, list(chosen)) for truth in members)

    assert settles_all([graph.labels.index(name) for name in found.smallest_set])
    if found.smallest_set:
        assert not any(map(settles_all, combinations(range(d), len(found.smallest_set) - 1)))


def chain(*names):
    edges = [(a, "---", b) for a, b in pairwise(names)]
    return GraphStructure.from_edges(edges, kind="cpdag")


def test_an_unsure_collider_counts_as_open_and_implies_nothing():
    graph = GraphStructure.from_edges([("a", "-->", "c"), ("b", "-->", "c")], kind="cpdag")
    result = andrey.StructureOutput(graph, None, {})
    assert "no experiment is needed" in str(andrey.next_experiment(result))
    unsure = result.with_attribute("direction", {("a", "c"): 0.7, ("b", "c"): 0.7})
    assert andrey.next_experiment(unsure).ranking == (
        ("c", 2, 2, 2),
        ("a", 1, 1, 1),
        ("b", 1, 1, 1),
    )
    assert andrey.next_experiment(chain(*"acb")).ranking[1].best == 2


def test_what_cannot_be_set_is_not_proposed():
    found = andrey.next_experiment(chain(*"abcde"), exclude=["a", "b"])
    assert {c.name for c in found.ranking} == {*"cde"}
    assert (len(found.smallest_set), found.out_of_reach) == (2, (("a", "b"),))
    with pytest.raises(InputError, match="did you mean 'rain'"):
        andrey.next_experiment(chain("rain", "crop"), exclude=["rainn"])


def test_a_class_too_large_to_list_is_sampled():
    edges = [(f"v{a}", "---", f"v{b}") for a, b in combinations(range(10), 2)]
    found = andrey.next_experiment(GraphStructure.from_edges(edges, kind="cpdag"))
    assert (found.is_exact, len(found.smallest_set), found.ranking[0].worst) == (False, 9, 9)
    # With k parents, a variable settles its 9 edges and those from each parent to each child.
    exact = 9 + np.mean([k * (9 - k) for k in range(10)])
    assert found.to_frame().average.tolist() == pytest.approx([exact] * 10, rel=0.1)


def test_graphs_that_stand_for_no_class_of_dags_are_refused():
    with pytest.raises(InputError, match="hidden causes"):
        andrey.next_experiment(chain(*"abc").to_pag())
    ring = [(a, "---", b) for a, b in zip("abcd", "bcda", strict=True)]
    with pytest.raises(InputError, match="No DAG"):
        andrey.next_experiment(GraphStructure.from_edges(ring, kind="pdag"))


def test_the_command(run, tmp_path):
    chain(*"abcde").save(tmp_path / "graph.json")
    assert "set these, one at a time: b, d." in run("next-experiment", "graph.json").stdout
    done = run("next-experiment", "graph.json", "--format", "json", "--exclude", "b,d")
    assert json.loads(done.stdout)["ranking"][0] == {
        "name": "c",
        "worst": 3,
        "average": 3.2,
        "best": 4,
    }
