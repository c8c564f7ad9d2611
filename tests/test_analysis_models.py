"""`check` and `effect` keep to the model that the default chose."""

from dataclasses import replace

import numpy as np
import pytest
from plain_effects import frame

import andrey


def without_an_edge(result):
    graph = result.structure.to_dag()
    strength = result.edge_table().set_index(["source", "target"])["strength"].abs()
    edges = [edge for edge in graph.edges() if set(edge[::2]) != set(strength.idxmax())]
    smaller = andrey.GraphStructure.from_edges(edges, kind="dag", labels=graph.labels)
    return replace(result, structure=smaller, attributes={})


@pytest.mark.parametrize(
    ("regime", "d", "chosen"),
    [
        ("factors", 30, "hidden factors"),
        ("curved", 12, "curved"),
        ("distorted", 12, "rank"),
        ("likert", 12, "latent"),
        ("outliers", 12, "linear"),
    ],
)
def test_check_passes_a_graph_that_needs_its_model_and_rejects_a_wrong_one(regime, d, chosen):
    data = andrey.data.simulate(regime, d=d, n=3000, seed=10).data
    result = andrey.fit(data, restarts=1)
    assert chosen in result.metadata["model"]["summary"]
    assert andrey.check(result, data, alpha=0.01).passed
    assert not andrey.check(result.structure, data, indep_test="fisherz", alpha=0.01).passed
    assert not andrey.check(without_an_edge(result), data, alpha=0.01).passed


@pytest.fixture(scope="module")
def with_a_factor():
    """It acts on every column, and x0 raises x1 by 0.5."""
    rng = np.random.default_rng(0)
    values = rng.standard_normal((2000, 16)) + rng.standard_normal((2000, 1))
    values[:, 1] += 0.5 * values[:, 0]
    data = frame(values)
    return andrey.fit(data, first="x0", restarts=1), data


@pytest.mark.parametrize(("outcome", "true"), [("x1", 0.5), ("x2", 0.0)])
def test_an_effect_adjusts_for_hidden_factors(with_a_factor, outcome, true):
    result, data = with_a_factor
    question = {"cause": "x0", "outcome": outcome}
    assert andrey.effect(None, data, adjust=[], **question).estimate > true + 0.4
    found = andrey.effect(result, data, **question, bootstrap=10)
    assert found.interval[0] < true < found.interval[1] < true + 0.1
    assert "1 hidden factor" in found.describe()


def test_an_effect_beside_factors_does_not_depend_on_the_order_of_rows(with_a_factor):
    result, data = with_a_factor
    first, second = (
        andrey.effect(result, rows, cause="x0", outcome="x1", bootstrap=0).interval
        for rows in (data, data.iloc[::-1, ::-1])
    )
    assert first == pytest.approx(second)


def test_an_effect_leaves_out_the_rows_that_the_search_set_aside():
    values = np.random.default_rng(0).standard_normal((500, 4)) + 20
    values[:, 1] += 0.3 * values[:, 0]
    values[:5] = 0
    data, question = frame(values), {"cause": "x0", "outcome": "x1", "bootstrap": 10}
    found = andrey.effect(andrey.fit(data, first="x0"), data, **question)
    assert found.estimate == pytest.approx(np.polyfit(*values[5:, :2].T, 1)[0])
    assert "leaves out the 5 outlying rows" in str(found)
    kept = andrey.effect(andrey.fit(data, first="x0", outliers="keep"), data, **question)
    assert kept.estimates[0].rows == 500


def test_coarse_readings_seldom_fail_the_true_graph():
    """A test's residuals carry the noise of every reading that is held fixed."""
    passed = 0
    for seed in range(100, 120):
        dataset = andrey.data.simulate("mixed", seed=seed)
        metadata = andrey.fit(dataset.table, restarts=0).metadata
        passed += andrey.check(
            andrey.StructureOutput(dataset.truth, None, metadata), dataset.table
        ).passed
    assert passed >= 17


@pytest.mark.parametrize("regime", ["distorted", "curved", "outliers"])
def test_a_graph_of_ones_own_is_not_rejected_for_the_shape_of_the_data(regime):
    dataset = andrey.data.simulate(regime, d=12, n=3000, seed=10)
    truth, data = dataset.truth, dataset.data
    assert not andrey.check(truth, data, indep_test="fisherz").passed
    found = andrey.check(truth, data)
    assert found.passed
    assert "the default method's model" in str(found)

    smaller = andrey.GraphStructure.from_edges(truth.edges()[1:], kind="dag", labels=truth.labels)
    rejected = andrey.check(smaller, data)
    assert not rejected.passed
    assert ("a relation curved" in rejected.describe()) == (regime != "curved")


def test_rows_that_were_set_aside_are_in_no_half():
    values = np.random.default_rng(0).standard_normal((500, 4)) + 20
    values[:6] = 0
    result = andrey.bootstrap(frame(values), resamples=10)
    assert result.metadata["stability"]["rows"] == 247
    assert result.frequency("x0", "x1") < 0.5
