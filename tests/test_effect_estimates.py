"""What an effect adjusts for, how it is estimated, and how it is worded."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from plain import as_graph, random_dag
from plain_effects import exact_table, frame, random_weights, total_effects

import andrey
from andrey import InputError, Knowledge
from andrey.data import read_table

QUESTION = {"cause": "x", "outcome": "y"}


def adjusted(data, *names, **keywords):
    return andrey.effect(None, data, adjust=names, **QUESTION, **keywords)


def test_a_weak_effect_that_the_graph_misses_is_still_estimated():
    rng = np.random.default_rng(0)
    x, noise, *others = rng.standard_normal((8, 400))
    noise -= x * (x @ noise) / (x @ x)
    data = frame(np.transpose(others)).assign(x=x, y=12_000 * (0.12 * x + noise))
    found = andrey.effect(andrey.fit(data, first="x"), data, **QUESTION, bootstrap=20)
    assert not found.estimates[0].has_path
    assert found.estimate == pytest.approx(1440, rel=0.02)
    assert 0 < found.interval[0] < 1440 < found.interval[1]
    assert "No link from 'x' to 'y' was detected" in str(found)
    assert "+1,4" in str(found)


def test_only_knowledge_or_an_arrow_makes_an_effect_zero():
    data = frame(np.random.default_rng(0).standard_normal((200, 2)))
    found = andrey.effect(andrey.fit(data, last="x0"), data, cause="x0", outcome="x1")
    assert (found.estimate, found.interval) == (0, (0, 0))


def test_an_unsure_arrow_counts_as_open():
    """x1 --> x0 rests on one weak edge, which many halves lack."""
    weights = np.zeros((3, 3))
    weights[1, 0], weights[2, 0] = 0.8, 0.2
    data = exact_table(weights, np.random.default_rng(0), 300)
    result, question = andrey.fit(data), {"cause": "x0", "outcome": "x1"}
    assert ("x1", "-->", "x0") in result.structure.edges()
    certain = andrey.effect(result.structure, data, **question)
    assert certain.estimate == 0
    assert "If 'x0' comes first after all" in str(certain)
    doubted = result.with_attribute("direction", {("x1", "x0"): 0.8})
    without_confidences = andrey.fit(data, restarts=2)
    for graph, halves in ((doubted, 0), (without_confidences, 60)):
        found = andrey.effect(graph, data, **question, bootstrap=halves)
        assert found.status == "open"
        assert [e.value for e in found.estimates] == pytest.approx([0, 0.8 / 1.64], abs=0.02)
        assert "If 'x0' comes first" in found.describe()


def test_a_column_that_may_be_an_effect_of_the_outcome_is_not_adjusted_for():
    weights = np.zeros((3, 3))
    weights[0, 1], weights[1, 2] = 0.5, 1.0
    data = exact_table(weights, np.random.default_rng(0), 300)
    wrong = andrey.GraphStructure.from_edges([("x0", "-->", "x1"), ("x2", "-->", "x1")], kind="dag")
    result = andrey.StructureOutput(wrong, None, {}).with_attribute(
        "direction", {("x2", "x1"): 0.6}
    )
    assert andrey.effect(result, data, cause="x0", outcome="x1").estimate == pytest.approx(0.5)


def test_many_weak_confounders_that_the_knowledge_puts_first_are_adjusted_for():
    weights = np.zeros((22, 22))
    weights[:20, 20:], weights[20, 21] = 0.09, 0.3
    data = exact_table(weights, np.random.default_rng(0), 600)
    question = {"cause": "x20", "outcome": "x21", "bootstrap": 0}
    result = andrey.fit(data, knowledge=Knowledge(tiers=[["*"], ["x20"], ["x21"]]))
    assert len(result.structure.edges()) < 10
    assert andrey.effect(result.structure, data, **question).estimate > 0.38
    assert andrey.effect(result, data, **question).estimate == pytest.approx(0.3, abs=1e-8)


@pytest.mark.parametrize("seed", range(10))
def test_true_knowledge_never_biases_an_effect(seed):
    rng = np.random.default_rng(seed)
    arrows = random_dag(rng, 7, 0.4)
    weights = random_weights(arrows, rng)
    data, totals = exact_table(weights, rng, 99), total_effects(weights)
    order = [f"x{v}" for v in np.argsort(np.count_nonzero(totals.round(12), axis=0))]
    known = Knowledge(tiers=[order[:2], order[3:4], order[5:]]).to_dict()
    result = andrey.StructureOutput(as_graph(arrows), None, {"params": {"knowledge": known}})
    for x, y in permutations(range(7), 2):
        question = {"cause": f"x{x}", "outcome": f"x{y}"}
        assert andrey.effect(result, data, **question).estimate == pytest.approx(
            totals[x, y], abs=1e-8
        )
        direct = andrey.effect(result, data, **question, direct=True)
        assert direct.estimate == pytest.approx(weights[x, y], abs=1e-8)
        possible = andrey.effect(as_graph(arrows).to_cpdag(), data, **question, direct=True)
        assert min(abs(e.value - weights[x, y]) for e in possible.estimates) < 1e-8


def test_with_hidden_causes_an_identified_direct_effect_is_the_true_one():
    rng, nonzero = np.random.default_rng(1), 0
    for _ in range(80):
        arrows = random_dag(rng, 9, 0.3)
        weights = random_weights(arrows, rng)
        data, pag = exact_table(weights, rng), as_graph(arrows).to_pag(hidden=["x8"])
        through_hidden = weights + np.outer(weights[:, 8], weights[8])
        for x, y in np.argwhere(total_effects(weights)[:8, :8].round(12) != np.eye(8)):
            found = andrey.effect(pag, data, cause=f"x{x}", outcome=f"x{y}", direct=True)
            if found.estimate is not None:
                assert found.estimate == pytest.approx(through_hidden[x, y], abs=1e-8)
                nonzero += abs(found.estimate) > 1e-8
    assert nonzero > 3


def test_a_learnt_hidden_cause_is_no_proof_of_a_zero():
    pag = andrey.GraphStructure.from_edges(
        [("x0", "o->", "x1"), ("x1", "<->", "x2"), ("x3", "o->", "x2")], kind="pag"
    )
    data = frame(np.random.default_rng(0).standard_normal((50, 4)))
    question = {"cause": "x1", "outcome": "x2", "bootstrap": 0}
    assert andrey.effect(pag, data, **question).estimate == 0
    learnt = andrey.StructureOutput(pag, None, {"algorithm": "fci"})
    assert andrey.effect(learnt, data, **question).status == "unidentifiable"


def grouped(rng, rows, *sizes):
    data = pd.DataFrame({"x": rng.standard_normal(rows), "y": rng.standard_normal(rows)})
    for k, size in enumerate(sizes):
        codes = rng.integers(0, size, rows)
        shift = rng.standard_normal(size)[codes]
        data = data.assign(x=data.x + shift, y=data.y + 2 * shift)
        data[f"g{k}"] = [f"group {code}" for code in codes]
    return data.assign(y=data.y + 0.5 * data.x)


@pytest.mark.parametrize("sizes", [(150,), (60, 40), (50, 4)])
def test_absorbed_groups_give_the_dense_regression(sizes):
    data = grouped(np.random.default_rng(0), 500, *sizes)
    design = pd.get_dummies(data.drop(columns="y")).to_numpy(float)
    solver = np.linalg.pinv(design)
    residuals = data.y - design @ (solver @ data.y)
    error = np.sqrt(residuals @ residuals / (500 - np.linalg.matrix_rank(design)))
    (found,) = adjusted(data, *data.columns[2:]).estimates
    assert found.value == pytest.approx(solver[0] @ data.y, abs=1e-9)
    assert found.standard_error == pytest.approx(error * np.linalg.norm(solver[0]), rel=0.12)


def test_tens_of_thousands_of_groups_need_no_dense_design():
    found = adjusted(grouped(np.random.default_rng(0), 60_000, 20_000, 100), "g0", "g1")
    assert found.estimate == pytest.approx(0.5, abs=0.015)


def test_weights_give_the_weighted_regression_with_sandwich_errors():
    rng = np.random.default_rng(0)
    z, noise = rng.standard_normal((2, 90))
    x, weights = z + rng.standard_normal(90), rng.uniform(0.2, 5, 90)
    data = pd.DataFrame({"x": x, "y": x * weights + z + noise, "z": z, "w": weights})
    design = np.column_stack([x, z, np.ones(90)])
    solver = np.linalg.solve(design.T * weights @ design, design.T * weights)
    inflated = (data.y - design @ (solver @ data.y)) / (1 - (design * solver.T).sum(axis=1))
    (found,) = adjusted(andrey.data.select(data, weights="w"), "z").estimates
    assert found.value == pytest.approx(solver[0] @ data.y)
    assert found.standard_error == pytest.approx(np.linalg.norm(solver[0] * inflated))


def test_a_curved_confounder_is_adjusted_for_along_its_curve():
    z, own, noise = np.random.default_rng(0).standard_normal((3, 3000))
    x = z**2 + own
    found = adjusted(pd.DataFrame({"x": x, "y": 0.5 * x + 2 * z**2 + noise, "z": z}), "z")
    assert found.estimate == pytest.approx(0.5, abs=0.05)
    assert not found.estimates[0].curve


def test_a_curved_effect_is_given_stretch_by_stretch():
    rng = np.random.default_rng(0)
    x = rng.uniform(-3, 3, 3000)
    found = adjusted(pd.DataFrame({"x": x, "y": x**2 + rng.standard_normal(3000)}))
    (estimate,) = found.estimates
    assert estimate.value == pytest.approx(np.mean(2 * x[x < 2] + 1), abs=0.06)
    assert len(estimate.curve) == 4
    for stretch in estimate.curve:
        assert stretch.value == pytest.approx(stretch.end**2 - stretch.start**2, abs=0.3)
    assert "curved" in str(found)


@pytest.mark.parametrize("unit", [1e-6, 0.03, 1, 7000])
def test_a_chance_changes_by_points_over_a_step_within_the_range(unit):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 1.3, 2000)
    found = adjusted(pd.DataFrame({"x": x * unit, "y": x + 0.02 * rng.standard_normal(2000) > 0.6}))
    assert 0.05 * unit < found.step < 1.3 * unit
    assert 0 < found.interval[0] <= found.estimate <= found.interval[1] <= 1
    assert found.shown(found.interval[1]) <= 100
    assert "percentage points" in str(found)


@pytest.fixture
def plans():
    """Without internet, the level of x follows."""
    rng = np.random.default_rng(0)
    internet = rng.random(4000) < 0.7
    x = np.where(internet, rng.choice(["no", "yes"], 4000), "n/a, offline")
    y = 2 * internet - (x == "yes") + rng.standard_normal(4000)
    return pd.DataFrame({"internet": internet, "x": x, "y": y})


def test_a_level_that_another_column_determines_costs_only_its_own_contrast(plans):
    found = adjusted(plans, "internet")
    offline, yes = found.contrasts
    assert (found.baseline, offline.estimates, offline.interval) == ("no", (), None)
    assert "'internet'" in offline.reason
    assert yes.estimates[0].value == pytest.approx(-1, abs=0.1)
    with pytest.raises(InputError, match="does not vary"):
        adjusted(plans, "internet", baseline="n/a, offline")


def test_the_baseline_and_the_event_can_be_chosen(plans):
    plans["y"] = pd.cut(plans.y, [-9, 0, 2, 9], labels=["low", "mid", "high"])
    shares = (plans.y == "mid").groupby(plans.x).mean()
    found = adjusted(plans, baseline="yes", event="mid")
    assert {c.level: c.estimates[0].value for c in found.contrasts} == pytest.approx(
        (shares.drop("yes") - shares["yes"]).to_dict()
    )
    with pytest.raises(InputError, match="did you mean 'high'"):
        adjusted(plans, event="hihg")


def test_the_textbooks_effects(shared):
    def estimate(name, cause, outcome, keywords, **options):
        table = read_table(shared / f"data/studies/{name}.csv")
        result = andrey.fit(table, **keywords)
        return andrey.effect(result, table, cause=cause, outcome=outcome, bootstrap=4, **options)

    found = estimate("nsw_mixtape", "treat", "re78", {"first": "treat", "last": "re78"})
    assert 1600 < found.estimate < 1800
    before = "sex race age education smokeintensity smokeyrs exercise active wt71".split()
    known = Knowledge(tiers=[before, ["qsmk"], ["wt82_71"]])
    keywords = {"columns": [*before, "qsmk", "wt82_71"], "knowledge": known}
    assert estimate("nhefs", "qsmk", "wt82_71", keywords).estimate == pytest.approx(3.4, abs=0.1)
    keywords = {"counts": "Freq", "first": "Gender", "last": "Admit"}
    for direct, lead in ((False, 0.142), (True, -0.018)):
        found = estimate(
            "UCBAdmissions", "Gender", "Admit", keywords, event="Admitted", direct=direct
        )
        assert found.estimate == pytest.approx(lead, abs=0.001)


def test_no_order_of_unsure_arrows_adjusts_for_the_outcome():
    y, x, m, z = np.random.default_rng(0).normal(size=(4, 500)).cumsum(axis=0)
    data = pd.DataFrame({"x": x, "y": y, "m": m, "z": z})
    edges = [("y", "-->", "x"), ("x", "-->", "m"), ("y", "-->", "m"), ("m", "-->", "z")]
    unsure = {edge[::2]: 0.6 for edge in edges}
    graph = andrey.GraphStructure.from_edges(edges, kind="dag")
    result = andrey.StructureOutput(graph, None, {}, {"direction": unsure})
    estimates = andrey.effect(result, data, **QUESTION).estimates
    assert len(estimates) > 1
    assert not any("y" in (estimate.adjustment or ()) for estimate in estimates)


def test_an_effect_is_given_where_gaps_have_left_a_collider_open():
    a, b, x, y = np.random.default_rng(0).normal(size=(4, 600)).cumsum(axis=0)
    a[:300], b[300:] = np.nan, np.nan
    c, d = np.random.default_rng(1).normal(size=(2, 600))
    data = pd.DataFrame({"a": a, "b": b, "c": c, "d": d, "x": x, "y": y})
    ring = [(u, "---", v) for u, v in ("ac", "cb", "bd", "da")]
    graph = andrey.GraphStructure.from_edges([*ring, ("x", "-->", "y")], kind="pdag")
    assert andrey.effect(graph, data, **QUESTION).estimate == pytest.approx(1, abs=0.1)


def test_without_a_path_in_a_learnt_pag_the_interval_reaches_zero():
    hidden, *noise = np.random.default_rng(0).standard_normal((3, 500))
    data = frame(np.transpose(noise + hidden))
    pag = andrey.GraphStructure.from_edges([], kind="pag", labels=["x0", "x1"])
    learnt = andrey.StructureOutput(pag, None, {"algorithm": "fci"})
    found = andrey.effect(learnt, data, cause="x0", outcome="x1", bootstrap=0)
    assert found.interval[0] == 0 < found.estimates[0].low


def test_a_case_with_many_arrows_is_broken_into_short_lines():
    names = [f"measurement_number_{k}" for k in range(7)]
    edges = [(a, "---", b) for k, a in enumerate(names) for b in names[k + 1 :]]
    graph = andrey.GraphStructure.from_edges(edges, kind="cpdag")
    data = frame(np.random.default_rng(0).standard_normal((80, 7))).set_axis(names, axis=1)
    found = andrey.effect(graph, data, cause=names[0], outcome=names[1])
    cases = [line for line in found.describe().splitlines() if line.startswith(" ")]
    assert len(cases) > 20
    assert max(map(len, cases)) <= 100
