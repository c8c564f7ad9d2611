"""The default, untold, on tables whose generators share no code with the simulator."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import andrey
from andrey.data import simulate
from andrey.data.audit import audited
from andrey.models.numbers import numbers_of
from andrey.models.rank import RankModel
from andrey.statistics.ranks import hermite_terms, latent_correlations, normal_scores
from andrey.tables.conversion import as_table

# Two chains that meet in a collider, and a tail. Independences leave a -> b and c -> d open.
ARROWS = [("a", "b"), ("b", "e"), ("c", "d"), ("d", "e"), ("e", "f"), ("f", "g")]
LINKS = {frozenset(arrow) for arrow in ARROWS}
FAULTS = ["skewed", "curved", "distorted", "outliers", "likert", "counts", "mixed", "factors"]


def table(seed=0, rows=2000, curve=lambda x: x, noise="normal"):
    rng, columns = np.random.default_rng(seed), {}
    for name in "acbdefg":
        column = getattr(rng, noise)(size=rows)
        column = (column - column.mean()) / column.std()
        for cause in (a for a, b in ARROWS if b == name):
            part = curve(columns[cause])
            column = column + 1.1 * (part - part.mean()) / part.std()
        columns[name] = column / column.std()
    return pd.DataFrame(columns)


def links(result):
    return {frozenset((a, b)) for a, _, b in result.structure.edges()}


def arrows(result):
    return {(a, b) for a, mark, b in result.structure.edges() if mark == "-->"}


def on_a_scale(frame):
    return frame.apply(lambda column: np.digitize(column, [-1.1, -0.2, 0.5, 1.3]) + 1)


def test_gaussian_lines_get_the_plain_model_and_no_arrow_that_they_cannot_give():
    result = andrey.fit(table())
    chosen = result.metadata["model"]
    assert (chosen["name"], chosen["factors"], chosen["outlying_rows"]) == ("linear", 0, [])
    assert result.structure.kind == "cpdag"
    assert links(result) == LINKS
    assert arrows(result) == set(ARROWS) - {("a", "b"), ("c", "d")}


@pytest.mark.parametrize("noise", ["exponential", "uniform", "laplace"])
def test_noise_that_is_not_gaussian_directs_the_open_edges(noise):
    result = andrey.fit(table(noise=noise))
    assert result.structure.kind == "pdag"
    assert arrows(result) == set(ARROWS)
    assert result.attributes["grounds"] == {("a", "b"): "noise", ("c", "d"): "noise"}


def test_curves_that_turn_back_are_found_and_directed():
    frame = table(curve=lambda x: np.cos(1.7 * x + 0.2))
    result = andrey.fit(frame)
    assert result.metadata["model"]["name"] == "curved"
    assert arrows(result) == set(ARROWS)
    assert result.attributes["grounds"]["a", "b"] == "curve"
    assert links(andrey.fit(frame, model="linear")) != LINKS


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("has_a_curve", [False, True])
def test_a_line_with_bounded_noise_is_never_read_backwards(seed, has_a_curve):
    x, y, z, v, w = np.random.default_rng(seed).uniform(size=(5, 1500))
    frame = pd.DataFrame({"x": x, "y": x + y, "z": 0.5 * (x + y) + z})
    if has_a_curve:
        frame = frame.assign(v=v, w=np.cos(6 * v) + w)
    assert not arrows(andrey.fit(frame)) & {("y", "x"), ("z", "y")}


def test_hidden_causes_beside_categories_get_a_model_whose_test_knows_those():
    frame = table(curve=lambda x: np.cos(1.7 * x + 0.2))
    assert andrey.fit(frame, hidden=True).metadata["model"]["name"] == "curved"
    shops = frame.assign(shop=np.random.default_rng(0).choice(list("pqr"), len(frame)))
    assert andrey.fit(shops, hidden=True).metadata["params"]["indep_test"] == "mixed"


def test_directions_can_be_kept_to_those_of_the_independences():
    result = andrey.fit(table(noise="exponential"), directions="independence")
    assert result.structure == andrey.fit(table()).structure


def test_knowledge_outranks_a_shape():
    result = andrey.fit(table(noise="exponential"), first=["b"])
    assert ("b", "a") in arrows(result)


def test_monotone_distortions_change_nothing():
    frame = table()
    bent = frame.assign(b=np.exp(1.5 * frame.b), e=frame.e**3, f=np.sinh(2 * frame.f))
    result = andrey.fit(bent)
    assert result.metadata["model"]["name"] == "rank"
    assert result.structure == andrey.fit(frame).structure


def test_items_of_five_points_are_readings_of_latent_variables():
    result = andrey.fit(on_a_scale(table(rows=5000)))
    assert set(result.metadata["model"]["latent"]) == set("abcdefg")
    assert result.structure == andrey.fit(table()).structure


def test_declared_orders_count_as_their_codes_do():
    codes, words = on_a_scale(table(rows=5000)), ["never", "seldom", "at times", "often", "always"]
    worded = codes.map(lambda code: words[code - 1])
    expected = andrey.fit(codes).structure
    assert andrey.fit(worded.astype(pd.CategoricalDtype(words, ordered=True))).structure == expected
    assert andrey.fit(worded, ordinal=dict.fromkeys(worded, words)).structure == expected


def test_one_odd_item_is_a_scale_like_the_others():
    frame = questionnaire(False)
    items = on_a_scale(frame.assign(q0=frame.q0 + frame.q1.abs()))
    # Those who take the ends of one item take the top of another.
    items["q5"] = np.where(items.q6.isin([1, 5]), 5, items.q5)
    assert andrey.fit(items).metadata["categorical"] == []


def test_codes_in_no_order_stay_categories():
    shuffled = on_a_scale(table()).map({1: 3, 2: 5, 3: 1, 4: 4, 5: 2}.get)
    assert set(andrey.fit(shuffled).metadata["categorical"]) == set("abcdefg")


@settings(max_examples=15)
@given(st.floats(-0.85, 0.85), st.floats(-1, 1), st.floats(-1, 1))
def test_the_latent_correlation_of_two_flags_is_the_tetrachoric(rho, cut_x, cut_y):
    both = stats.multivariate_normal(cov=[[1, rho], [rho, 1]], seed=0).cdf([cut_x, cut_y])
    x, y = stats.norm.cdf([cut_x, cut_y])
    cells = np.maximum(np.rint(1e5 * np.array([both, x - both, y - both, 1 - x - y + both])), 0)
    flags = np.repeat([[0.0, 0], [0, 1], [1, 0], [1, 1]], cells.astype(int), axis=0).T
    scores = [normal_scores(flag) for flag in flags]
    terms = np.array([hermite_terms(series, None) for series in scores])
    assert latent_correlations(np.corrcoef(scores), terms)[0, 1] == pytest.approx(rho, abs=0.02)


def test_outlying_rows_are_named_and_change_nothing():
    frame, spoilt = table(), table()
    bad = [5, 700, 701, 1999]
    spoilt.iloc[bad] = np.random.default_rng(1).normal(0, 25, (4, 7))
    result = andrey.fit(spoilt)
    assert result.metadata["model"]["outlying_rows"] == [row + 1 for row in bad]
    assert result.structure == andrey.fit(frame).structure
    assert andrey.fit(spoilt, outliers="keep").metadata["model"]["outlying_rows"] == []


@pytest.mark.parametrize("seed", range(10))
def test_one_bad_row_in_a_hundred_is_found(seed):
    frame = table(seed, rows=100)
    frame.iloc[40] = 10 * np.random.default_rng(seed).choice([-1, 1], 7)
    assert andrey.fit(frame).metadata["model"]["outlying_rows"] == [41]


def test_rows_that_are_extreme_only_jointly_are_found():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(1000, 20))).add_prefix("x")
    frame.iloc[:8] = 2.8 + 0.2 * rng.normal(size=(8, 20))
    result = andrey.fit(frame)
    assert result.metadata["model"]["outlying_rows"] == list(range(1, 9))
    assert not result.structure.edges()


@pytest.mark.parametrize("noise", ["lognormal", "exponential", "laplace"])
def test_a_long_tail_is_no_outlier(noise):
    assert andrey.fit(table(noise=noise)).metadata["model"]["outlying_rows"] == []


def questionnaire(keeps_traits):
    rng = np.random.default_rng(3)
    traits = rng.normal(size=(2000, 2))
    items = np.repeat(traits, 10, axis=1) * rng.uniform(0.6, 1.0, 20) + rng.normal(size=(2000, 20))
    items[:, 12] += 0.7 * items[:, 3]
    frame = pd.DataFrame(items).add_prefix("q")
    return frame.assign(t0=traits[:, 0], t1=traits[:, 1]) if keeps_traits else frame


def test_hidden_factors_are_counted_and_the_graph_is_given_them():
    result = andrey.fit(questionnaire(False))
    assert result.metadata["model"]["factors"] == 2
    assert links(result) == {frozenset(("q3", "q12"))}
    groups = {
        frozenset(name for name, loading in factor.items() if abs(loading) > 0.35) - {"q12"}
        for factor in result.metadata["model"]["loadings"]
    }
    halves = [range(10), set(range(10, 20)) - {12}]
    assert groups == {frozenset(f"q{k}" for k in half) for half in halves}


def test_factors_are_found_beside_curves():
    frame = questionnaire(False)
    for cause, effect in [("q0", "q11"), ("q1", "q2"), ("q13", "q4"), ("q14", "q15")]:
        frame[effect] += 2 * np.cos(frame[cause])
    result = andrey.fit(frame)
    chosen = result.metadata["model"]
    assert (chosen["name"], chosen["factors"]) == ("curved", 2)
    assert len(links(result)) == 5
    assert arrows(result) >= {("q0", "q11"), ("q1", "q2"), ("q13", "q4"), ("q14", "q15")}
    assert links(andrey.bootstrap(result, frame, resamples=2)) == links(result)
    known = andrey.fit(frame, first=["q3"])
    effect = andrey.effect(known, frame, cause="q3", outcome="q12", bootstrap=0)
    assert effect.estimate == pytest.approx(0.7, abs=0.1)


def test_the_number_of_factors_can_be_given():
    frame = questionnaire(False)
    assert len(andrey.fit(frame, factors=0).structure.edges()) > 20
    assert links(andrey.boss(frame, factors=2)) == {frozenset(("q3", "q12"))}


def test_an_observed_hub_is_no_factor():
    result = andrey.fit(questionnaire(True))
    assert result.metadata["model"]["factors"] == 0
    assert len(result.structure.edges()) == 21


def test_nor_is_a_blend_of_hubs():
    rng = np.random.default_rng(1)
    hubs = rng.normal(size=(3000, 1)) + rng.normal(size=(3000, 3))
    effects = hubs @ rng.uniform(0.6, 0.9, (3, 30)) + 2 * rng.normal(size=(3000, 30))
    assert andrey.fit(np.column_stack([hubs, effects])).metadata["model"]["factors"] == 0


def test_the_penalty_falls_where_effects_are_small_and_many():
    errors = {}
    for keywords in ({}, {"model": "linear"}):
        datasets = [andrey.data.load_dataset("magic-irri", seed=seed) for seed in range(3)]
        scores = [andrey.metrics.score(andrey.fit(s.table, **keywords), s.truth) for s in datasets]
        errors[bool(keywords)] = sum(score["shd_class"] for score in scores)
    assert errors[False] < 0.9 * errors[True]


@pytest.mark.parametrize("method", ["boss", "exact_search", "grasp", "gfci"])
@pytest.mark.parametrize("model", ["rank", "curved"])
def test_other_searches_take_the_models(method, model):
    frame = np.exp(table()) if model == "rank" else table(curve=lambda x: np.tanh(2 * x))
    assert links(andrey.fit(frame, method=method, model=model)) == LINKS


@pytest.mark.parametrize("regime", FAULTS)
def test_order_units_and_threads_change_nothing(regime):
    frame, rng = simulate(regime, d=14, n=600, seed=7).data, np.random.default_rng(0)
    other = frame.iloc[rng.permutation(len(frame)), rng.permutation(14)].reset_index(drop=True)
    is_measured = other.nunique() > 100
    other = other * np.where(is_measured, rng.uniform(0.01, 100, 14), 1) + 3 * is_measured
    one, two = andrey.fit(frame, threads=1), andrey.fit(other, threads=2)
    assert arrows(one) == arrows(two)
    assert links(one) == links(two)
    assert one.metadata["model"]["summary"] == two.metadata["model"]["summary"]
    stated = [{frozenset(k): v for k, v in r.attributes["link"].items()} for r in (one, two)]
    assert stated[0] == pytest.approx(stated[1], abs=0.01)


@pytest.mark.parametrize(
    ("regime", "most"),
    {
        "linear": 1,
        "skewed": 1,
        "heavy": 2,
        "curved": 3,
        "spread": 3,
        "products": 6,
        "distorted": 2,
        "outliers": 3,
        "likert": 4,
        "counts": 3,
        "mixed": 8,
        "factors": 8,
    }.items(),
)
@pytest.mark.slow
def test_the_median_of_wrong_pairs(regime, most):
    datasets = [simulate(regime, seed=seed) for seed in range(5)]
    scores = [andrey.metrics.score(andrey.fit(s.table), s.truth) for s in datasets]
    assert np.median([score["wrong_pairs"] for score in scores]) <= most


def test_absent_edges_are_examined_where_a_flag_is_read_as_a_number():
    frame = simulate("linear", d=5).data
    table = audited(as_table(frame.assign(x0=frame.x0 > 0)))
    numbers = numbers_of(RankModel.over(table, None, flags=(0,))).model
    assert len(numbers.absent_gains([[]] * 5).gains) == 10
