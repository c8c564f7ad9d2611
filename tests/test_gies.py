"""The interventional class against enumeration, and GIES against its definition and its package."""

import numpy as np
import pandas as pd
import plain
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import andrey
from andrey import GraphStructure, InputError
from andrey.data import simulate
from andrey.graphs.adjacency import graph_of
from andrey.graphs.equivalence import extension_order, mark_class
from andrey.graphs.interventions import mark_experiments, signatures_of


def interventional_class(arrows, family):
    """Hauser and Bühlmann's Theorem 10: each experiment leaves the same skeleton."""

    def skeletons(dag):
        cut = [dag & ~np.isin(range(len(dag)), targets) for targets in family]
        return np.array([own | own.T for own in cut])

    return [m for m in plain.equivalent_dags(arrows) if (skeletons(m) == skeletons(arrows)).all()]


@settings(max_examples=150)
@given(plain.dags(), st.lists(st.lists(st.integers(0, 5), max_size=3), max_size=3))
def test_the_class_equals_enumeration(arrows, family):
    family, g = [[], *family], graph_of(arrows + 2 * arrows.T)
    order = extension_order(g)
    mark_class(g, order)
    is_target = np.array([np.isin(range(len(arrows)), targets) for targets in family]).T
    mark_experiments(g, order, signatures_of(is_target))
    assert np.array_equal(g.marks, plain.shared_marks(interventional_class(arrows, family)))


def numbered(dataset):
    labels, frame = list(dataset.truth.labels), dataset.data
    samples = [frame.loc[frame.environment == name, labels].to_numpy() for name in dataset.targets]
    return samples, [[labels.index(v) for v in own] for own in dataset.targets.values()]


def bic(samples, family, arrows):
    total = np.log(sum(map(len, samples))) * arrows.sum()
    for y in range(len(arrows)):
        rows = np.vstack(
            [s - s.mean(0) for s, t in zip(samples, family, strict=True) if y not in t]
        )
        left = (
            rows[:, y]
            - rows[:, arrows[:, y]] @ np.linalg.lstsq(rows[:, arrows[:, y]], rows[:, y])[0]
        )
        total += len(rows) * np.log(left.var())
    return total


def fit(dataset, **keywords):
    return andrey.gies(dataset.data, environment="environment", targets=dataset.targets, **keywords)


@pytest.mark.parametrize("seed", range(8))
def test_no_dag_of_the_class_has_a_better_neighbour(seed):
    dataset = simulate("experiments", d=6, n=150, seed=seed)
    (samples, family), graph = numbered(dataset), fit(dataset, lambda_value=1).structure
    members = interventional_class(plain.arrows_of(graph.to_dag()), family)
    assert np.array_equal(graph.to_numpy(), plain.shared_marks(members))
    cost = bic(samples, family, members[0])
    for member in members:
        assert all(bic(samples, family, n) > cost - 1e-6 for n in plain.neighbouring_dags(member))


def test_the_score_is_the_bic_of_the_rows_in_which_each_variable_is_free():
    dataset = simulate("experiments", d=9, n=300)
    result, (samples, family) = fit(dataset, lambda_value=1), numbered(dataset)
    graphs = [result.structure.to_dag(), dataset.truth, plain.as_graph(np.zeros((9, 9), bool))]
    results = [andrey.StructureOutput(graph, None, result.metadata) for graph in graphs]
    ours = [andrey.graph_score(own, dataset.data, lambda_value=1) for own in results]
    theirs = [bic(samples, family, plain.arrows_of(graph)) for graph in graphs]
    assert ours[0] == pytest.approx(result.metadata["score"])
    assert np.diff(ours) == pytest.approx(np.diff(theirs), abs=1e-5)


@pytest.mark.parametrize("seed", range(12))
def test_the_graph_is_that_of_the_gies_package(seed):
    import gies

    dataset = simulate("experiments", d=8, n=400, seed=seed)
    theirs = gies.fit_bic(*numbered(dataset))[0] != 0
    marks = (theirs | theirs.T) * 1 + (theirs.T & ~theirs)
    expected = GraphStructure.from_numpy(marks, kind="pdag")
    assert fit(dataset, lambda_value=1).structure.edges() == expected.edges()


def test_a_screen_too_wide_for_a_matrix_each_gets_the_same_graph(monkeypatch):
    dataset = simulate("experiments", d=20, n=500)
    expected = fit(dataset).structure
    monkeypatch.setattr("andrey.models.environments.free_rows._MOST_CELLS", 0)
    assert fit(dataset).structure == expected


def test_categories_and_knowledge():
    rng = np.random.default_rng(0)
    run = np.repeat(["rest", "test"], 1500)
    a = rng.random(3000) < 0.5
    b = np.where(run == "test", rng.random(3000) < 0.8, a ^ (rng.random(3000) < 0.2))
    frame = pd.DataFrame({"a": a, "b": b, "c": b ^ (rng.random(3000) < 0.2), "run": run})
    told = {"environment": "run", "targets": {"rest": [], "test": ["b"]}}
    assert andrey.gies(frame, **told).structure.edges() == [("a", "-->", "b"), ("b", "-->", "c")]
    assert not andrey.gies(frame, last=["b"], **told).children("b")


def test_unknown_targets_are_left_to_the_default():
    dataset = simulate("experiments", d=6, n=100)
    with pytest.raises(InputError, match=r"lacks 'run1' and 'run2'.*default method"):
        andrey.gies(dataset.data, environment="environment", targets={"control": []})
