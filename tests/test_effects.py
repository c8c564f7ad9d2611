import json
from dataclasses import replace
from itertools import permutations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plain import as_graph, dags, equivalent_dags, random_dag
from plain_ancestral import ancestry, equivalent_mags, subsets
from plain_effects import collider_table, exact_table, random_weights, slope, total_effects

import andrey
from andrey import GraphStructure, InputError
from andrey.analysis.effects.adjustment import Members, Search, UnidentifiableError


def graph(text, kind="dag", labels=None):
    edges = [edge.split() for edge in text.split(",")]
    return GraphStructure.from_edges(edges, kind=kind, labels=labels)


def effect(out, data, x, y, **keywords):
    return andrey.effect(out, data, cause=f"x{x}", outcome=f"x{y}", **keywords)


@settings(max_examples=25)
@given(dags(6), st.integers(0, 99))
def test_in_a_dag_the_effect_is_that_of_the_paths_and_no_valid_set_is_more_precise(arrows, seed):
    rng, d = np.random.default_rng(seed), len(arrows)
    weights = random_weights(arrows, rng)
    data, truth = exact_table(weights, rng), total_effects(weights)
    covariance = np.cov(data.T)
    for x, y in permutations(range(d), 2):
        (found,) = effect(as_graph(arrows), data, x, y).estimates
        assert found.value == pytest.approx(truth[x, y], abs=1e-8)
        if found.has_path:
            fits = [slope(covariance, x, y, z) for z in subsets(set(range(d)) - {x, y})]
            least = min(variance for value, variance in fits if abs(value - truth[x, y]) < 1e-9)
            own = slope(covariance, x, y, [int(name[1:]) for name in found.adjustment])[1]
            assert own == pytest.approx(least)


@pytest.mark.parametrize("seed", range(30))
def test_the_possible_effects_are_those_of_all_the_dags_that_the_knowledge_leaves(seed):
    rng = np.random.default_rng(seed)
    arrows = random_dag(rng, 5, rng.uniform(0.4, 0.9))
    known = arrows & (rng.random(arrows.shape) < seed % 3 * 0.2)
    members = [dag for dag in equivalent_dags(arrows) if dag[known].all()]
    always, ever = np.all(members, axis=0), np.any(members, axis=0)
    pdag = GraphStructure.from_numpy(ever + 2 * always.T, kind="pdag")
    data = exact_table(random_weights(arrows, rng), rng)
    covariance = np.cov(data.T)
    for x, y in permutations(range(5), 2):
        found = effect(pdag, data, x, y)
        matched = set()
        for dag in members:
            parents = np.flatnonzero(dag[:, x])
            truth = 0 if y in parents else slope(covariance, x, y, parents)[0]
            (own,) = [
                estimate
                for estimate in found.estimates
                for option in estimate.assuming or [()]
                if all(dag[int(a[1:]), int(b[1:])] for a, b in option)
            ]
            assert own.value == pytest.approx(truth, abs=1e-8)
            matched.add(own)
        assert matched == set(found.estimates)
        assert len({round(e.value, 7) for e in matched}) == len(matched)
        assert (found.status == "open") == bool(found.open_edges) == (len(matched) > 1)


def valid_sets(mag, x, y):
    """Sets that adjust in the DAG with a hidden cause for each `<->` and each invisible arrow."""
    d = len(mag)
    visible = {
        (int(a[1:]), int(b[1:]))
        for a, _, b in GraphStructure.from_numpy(mag, kind="mag").visible_edges()
    }
    dag = nx.DiGraph((mag == 1) & (mag.T == 2))
    dag.add_edges_from(
        (-1 - min(a, b) * d - max(a, b), a) for a, b in np.argwhere(mag + mag.T == 4)
    )
    paths = list(nx.all_simple_paths(dag, x, y))
    if any((x, path[1]) not in visible for path in paths):
        return set()
    forbidden = ancestry(mag)[[v for path in paths for v in path[1:]]].any(axis=0)
    dag.remove_edges_from((x, path[1]) for path in paths)
    allowed = set(np.flatnonzero(~forbidden).tolist()) - {x, y}
    return {z for z in subsets(sorted(allowed)) if nx.is_d_separator(dag, {x}, {y}, set(z))}


@pytest.mark.slow
def test_a_pag_gives_a_set_exactly_if_one_adjusts_in_all_its_mags():
    rng, seen = np.random.default_rng(0), []
    while len(seen) < 600:
        mag = as_graph(random_dag(rng, 8, 0.3)).to_mag(hidden=["x6", "x7"])
        if not 5 <= len(mag.edges()) <= 6:
            continue
        members, pag = list(equivalent_mags(mag.to_numpy())), mag.to_pag()
        for x, y in permutations(range(6), 2):
            try:
                (case,) = Search(x, y).cases(Members(pag))
            except UnidentifiableError:
                case = None
            if not any(ancestry(member)[x, y] for member in members):
                assert not case.has_path
            else:
                shared = set.intersection(*(valid_sets(member, x, y) for member in members))
                assert case.adjustment in shared if shared else case is None
            seen.append(case and case.has_path)
    assert min(seen.count(None), seen.count(True)) > 5


@pytest.mark.slow
def test_with_hidden_causes_an_identified_effect_is_the_true_one():
    rng, nonzero = np.random.default_rng(1), 0
    for _ in range(40):
        arrows = random_dag(rng, 10, 0.3)
        weights = random_weights(arrows, rng)
        data, pag = exact_table(weights, rng), as_graph(arrows).to_pag(hidden=["x8", "x9"])
        for x, y in permutations(range(8), 2):
            if (value := effect(pag, data, x, y).estimate) is not None:
                assert value == pytest.approx(total_effects(weights)[x, y], abs=1e-8)
                nonzero += abs(value) > 1e-8
    assert nonzero > 20


@pytest.fixture
def trial():
    rng = np.random.default_rng(2)
    site, chance = rng.integers(0, 3, 3000), rng.random(3000)
    dose = np.digitize(chance + 0.15 * (site == 1), [0.4, 0.8])
    gain = np.array([0, 2, -1])[dose] + np.array([0, 5, 1])[site] + rng.standard_normal(3000)
    cured = rng.random(3000) < 0.2 + 0.3 * (dose > 0) + 0.4 * (site == 1)
    names = np.array(["a", "b", "c"])
    columns = {"site": names[site], "dose": names[dose], "gain": gain, "cured": cured}
    return pd.DataFrame(columns | {"treated": dose > 0})


def test_a_categorical_cause_has_a_contrast_for_each_level(trial):
    dag = graph("site --> dose, site --> gain, dose --> gain")
    found = andrey.effect(dag, trial, cause="dose", outcome="gain")
    assert (found.baseline, [c.level for c in found.contrasts]) == ("a", ["b", "c"])
    assert [c.estimates[0].value for c in found.contrasts] == pytest.approx([2, -1], abs=0.12)
    with pytest.raises(InputError, match="contrasts"):
        _ = found.estimate
    with pytest.raises(InputError, match="3 levels"):
        andrey.effect(dag, trial, cause="site", outcome="dose")


def test_two_levels_give_a_change_of_chance_with_sandwich_errors_on_complete_rows(trial):
    trial.loc[:99, "site"] = None
    dag = graph("site --> treated, site --> cured, treated --> cured")
    found = andrey.effect(dag, trial, cause="treated", outcome="cured")
    assert found.interval[0] < 0.3 < found.interval[1]
    assert "the chance that 'cured' is 'true'" in str(found)
    assert "2,900 of 3,000" in str(found)

    rows = trial.dropna()
    design = np.column_stack([rows.treated, pd.get_dummies(rows.site)]).astype(float)
    solver, outcome = np.linalg.pinv(design), rows.cured.to_numpy(float)
    inflated = (outcome - design @ (solver @ outcome)) / (1 - (design * solver.T).sum(axis=1))
    assert found.estimate == pytest.approx(solver[0] @ outcome)
    assert found.estimates[0].standard_error == pytest.approx(np.linalg.norm(solver[0] * inflated))


@pytest.fixture
def collider():
    return collider_table()


def test_the_effect_is_in_the_units_of_the_data(collider):
    out = andrey.fit(collider)
    plain, scaled = effect(out, collider, 0, 3), effect(out, collider * [1e-90, 1, 7, 1e90], 0, 3)
    assert plain.interval[0] < 0.4 < plain.interval[1]
    assert scaled.interval == pytest.approx([bound * 1e180 for bound in plain.interval])


def test_a_graph_that_reverses_the_question_says_so(collider):
    assert "makes 'x0' a cause of 'x3'" in str(effect(andrey.boss(collider), collider, 3, 0))


def test_an_arrow_that_a_search_chose_at_will_settles_nothing(collider):
    pair = collider[["x2", "x3"]]
    for out in (andrey.hc(pair), andrey.chow_liu(pair)):
        assert effect(out, pair, 2, 3).open_edges == (("x2", "x3"),)


def test_the_bootstrap_widens_the_interval_to_what_other_graphs_allow(collider):
    stability = andrey.bootstrap(collider, resamples=40)
    found = effect(stability, collider, 0, 3)
    assert found == effect(andrey.fit(collider), collider, 0, 3, bootstrap=40)
    assert (
        found.interval[0] <= found.estimates[0].low < found.estimates[0].high <= found.interval[1]
    )

    none = effect(stability, collider, 0, 1)
    assert not none.estimates[0].has_path
    assert none.interval[0] < 0 < none.interval[1]
    with pytest.raises(InputError, match="not the data"):
        effect(stability, collider[1:], 0, 3)


def test_a_pag_that_the_data_contradict_nearby_has_no_interval(collider):
    stability = andrey.bootstrap(collider, method="fci", resamples=4)
    assert effect(stability, collider, 2, 3).interval is not None
    wrong = graph("x0 o-> x2, x1 o-> x2", "pag", collider.columns)
    found = effect(replace(stability, structure=wrong), collider, 2, 3)
    assert (found.estimate, found.interval) == (None, None)
    assert "contradict the graph" in found.reason


def test_too_many_possible_effects_are_not_listed():
    clique = GraphStructure.from_numpy(1 - np.eye(14, dtype=int), kind="cpdag")
    data = np.random.default_rng(0).standard_normal((50, 14))
    assert "more than 1,024" in effect(clique, data, 0, 1).reason


def test_the_command(run, collider, tmp_path):
    collider.to_csv(tmp_path / "t.csv", index=False)
    (tmp_path / "g.csv").write_text("source,target,mark\nx2,x3,o-o\n")
    question = "effect", "t.csv", "--cause", "x2", "--outcome", "x3"
    document = json.loads(run(*question, "--bootstrap", 20, "--format", "json").stdout)
    assert document["contrasts"][0]["estimates"][-1]["value"] == pytest.approx(0.5, abs=0.08)
    assert document["resampling"]["resamples"] == 20
    assert "adjusting for 'x0' and 'x1'" in run(*question, "--adjust", "x0,x1").stdout
    assert "directly changes" in run(*question, "--direct", "--last", "x3").stdout
    assert "not identifiable" in run(*question, "--graph", "g.csv").stdout
    for options, complaint in [
        (["--outcome", "x33"], "did you mean 'x3'"),
        (["--outcome", "x2"], "both"),
        (["--adjust", "x2"], "neither the cause"),
        (["--event", "yes"], "holds amounts"),
        (["--confidence", 95], "between 0 and 1"),
        (["--bootstrap", 1], "whole number"),
        (["--graph", "g.csv", "--bootstrap", 9], "records no method"),
        (["--graph", "g.csv", "--hidden"], "do not apply"),
    ]:
        refused = run(*question, *options)
        assert (refused.returncode, complaint in refused.stderr) == (2, True), refused.stderr
