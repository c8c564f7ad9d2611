"""PCMCI+, VAR-LiNGAM and Granger's test, and what every method for series promises."""

import json

import numpy as np
import pytest
from plain_series import SHOP_LINKS, between, panel, pcmci_skeleton, shop_frame
from scipy import stats

import andrey
from andrey import InputError, Knowledge
from andrey.data import simulate
from andrey.graphs.lags import lagged_name, links_of, window_labels
from andrey.methods.registry import METHODS
from andrey.methods.series.testing import partial_correlation_tests

LAGGED = {link for link in SHOP_LINKS if link[2]}
every_method = pytest.mark.parametrize("name", [v for v, m in METHODS.items() if m.takes_time])


@every_method
def test_the_result_is_valid_and_goes_through_every_later_step(name, tmp_path):
    frame = shop_frame().assign(site=1.0)
    result = andrey.fit(frame, method=name, lags=2)
    assert result.structure.defect is None
    assert between(result) >= (LAGGED if name == "granger" else SHOP_LINKS)
    assert andrey.fit(frame, method=name, **result.metadata["params"]).structure == result.structure
    json.dumps(result.metadata, allow_nan=False)
    result.save(tmp_path / "result.json")
    stored = andrey.load(tmp_path / "result.json")
    assert stored.edge_table().equals(result.edge_table())
    assert andrey.check(stored, frame).edges
    assert andrey.bootstrap(stored, frame, resamples=2).frequency("ads[t-1]", "visits") == 1
    assert andrey.effect(stored, frame, cause="ads", outcome="visits").steps[1].is_clear


@every_method
def test_panels_gaps_and_units(name):
    frame = panel(1)
    frame.loc[::50, "price"] = np.nan
    found = between(andrey.fit(frame, method=name, time="month", unit="shop", lags=2))
    assert found >= LAGGED
    assert len(found) <= 4
    changed = frame.assign(ads=frame.ads * 1e9 + 5e9)[frame.columns[::-1]][::-1]
    assert between(andrey.fit(changed, method=name, time="month", unit="shop", lags=2)) == found


@every_method
def test_knowledge_is_obeyed_even_against_the_data(name):
    known = Knowledge(
        forbidden=[("ads", "visits")], required=[("sales[t-2]", "ads")], last=["visits"]
    )
    found = between(andrey.fit(shop_frame(), method=name, lags=2, knowledge=known))
    assert ("sales", "ads", 2) in found
    assert not [link for link in found if link[0] == "visits" or link[:2] == ("ads", "visits")]


@pytest.mark.parametrize("seed", range(6))
def test_pcmciplus_has_the_skeleton_of_the_plain_version(seed):
    values = simulate("series", d=5, n=200, degree=4, seed=seed).table.values
    found = {
        (int(k.source[1:]), k.lag, int(k.target[1:]))
        for k in links_of(andrey.pcmciplus(values, lags=2, alpha=0.05).structure)
    }
    found |= {(j, 0, i) for i, lag, j in found if not lag}
    assert found == pcmci_skeleton(values, 2, 0.05)


@pytest.mark.parametrize("seed", range(4))
def test_pcmciplus_with_an_oracle_finds_the_class(seed):
    made, depth = simulate("series", d=4, n=100, seed=seed), 9
    names = window_labels(made.table.names, depth)
    edges = [
        (lagged_name(k.source, k.lag + shift), "-->", lagged_name(k.target, shift))
        for k in links_of(made.truth)
        for shift in range(depth - k.lag + 1)
    ]
    unrolled = andrey.GraphStructure.from_edges(edges, labels=names)

    def oracle(i, j, given):
        return float(unrolled.is_d_separated(names[i], names[j], [names[v] for v in given]))

    result = andrey.pcmciplus(made.data, lags=3, indep_test=oracle)
    assert andrey.metrics.score(result, made.truth)["shd"] == 0


@pytest.mark.parametrize("test", ["rcot", "mixed", "gsq"])
def test_pcmciplus_takes_other_tests(test):
    frame = shop_frame(600)[["ads", "visits", "price"]]
    if test != "rcot":
        frame = frame > 0 if test == "gsq" else frame.assign(ads=frame.ads > 0)
    result = andrey.pcmciplus(frame, lags=1, indep_test=test, alpha=0.001)
    assert between(result) == {("ads", "visits", 1)}


def test_var_lingam_recovers_the_coefficients():
    weights = andrey.var_lingam(shop_frame(2000), lags=2).edge_weights()
    expected = {
        ("ads[t-1]", "visits"): 0.6,
        ("visits", "sales"): 0.6,
        ("price[t-2]", "sales"): -0.5,
    }
    expected |= {(f"{name}[t-1]", name): 0.5 for name in ("ads", "visits", "sales", "price")}
    assert weights == pytest.approx(expected, abs=0.05)


def test_var_lingam_says_when_the_noise_is_gaussian():
    assert "look Gaussian" in str(andrey.var_lingam(simulate("series", d=8).data, lags=3))
    assert "look Gaussian" not in str(andrey.var_lingam(shop_frame(), lags=2))


def test_granger_is_the_f_test_of_two_regressions():
    frame = shop_frame(200)
    x, table = frame.to_numpy(), andrey.granger(frame, lags=2, alpha=0.999).edge_table()
    design = np.column_stack([x[1:-1], x[:-2], np.ones(198)])
    assert len(table) >= 16
    for edge in table.itertuples():
        i, y = frame.columns.get_loc(edge.source), frame[edge.target][2:]
        full, less = (
            np.linalg.lstsq(d, y)[1][0] for d in (design, np.delete(design, [i, i + 4], 1))
        )
        assert edge.p_value == pytest.approx(stats.f.sf((less / full - 1) * 189 / 2, 2, 189))
    with pytest.raises(InputError, match="Too few steps"):
        andrey.granger(frame[:30], lags=6)


def test_pcmciplus_finishes_on_a_hub_and_names_it():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(1000, 41))
    values[:, 1:] += values[:, :1]
    result = andrey.pcmciplus(values, lags=1, alpha=0.001)
    assert {frozenset(("x0", f"x{v}")) for v in range(1, 41)} <= result.structure.skeleton()
    assert len(result.structure.edges()) < 45
    assert any("many neighbours of 'x0'" in note for note in result.metadata["notes"])


def test_tests_that_share_a_factor_agree_with_one_inverse_each():
    rng = np.random.default_rng(0)
    correlation = np.corrcoef(rng.normal(size=(9, 40)))
    xs, ys = np.array([rng.choice(9, 2, replace=False) for _ in range(500)]).T.copy()
    given = rng.integers(-1, 9, (500, 6))
    for k, kept in enumerate(rng.integers(7, size=499), 1):
        given[k, :kept] = given[k - 1, :kept]
    found = partial_correlation_tests(correlation, np.arange(9), 40, 0.05)(xs, ys, given).strengths
    for x, y, row, r in zip(xs, ys, given, found, strict=True):
        members = [x, y, *set(row) - {x, y, -1}]
        inverse = np.linalg.inv(correlation[np.ix_(members, members)])
        assert r == pytest.approx(-inverse[0, 1] / np.sqrt(inverse[0, 0] * inverse[1, 1]))


@pytest.mark.parametrize("name", ["pcmciplus", "granger", "var_lingam"])
def test_a_word_for_each_unit_is_left_out_and_a_walk_is_named(name):
    frame = panel(1)
    frame["region"] = np.where(frame.shop < "shop 15", "north", "south")
    result = andrey.fit(frame, method=name, time="month", unit="shop", lags=2)
    assert between(result) >= LAGGED
    assert "wander" not in str(result)
    walk = shop_frame().assign(stock=np.random.default_rng(0).normal(size=400).cumsum())
    assert "to return to: 'stock'." in str(andrey.fit(walk, method=name, lags=2))
