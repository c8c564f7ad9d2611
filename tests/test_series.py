"""The default on series and panels, and the tables that they come in."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plain_series import SHOP, SHOP_LINKS, between, panel, shop_frame

import andrey
from andrey import InputError, Knowledge
from andrey.data import select, simulate
from andrey.data.series.products import shifted_correlation
from andrey.data.series.recipe import Recipe
from andrey.data.series.window import Series


@pytest.mark.parametrize("lags", [3, "auto"])
def test_the_links_of_the_regime_are_found(lags):
    made = [simulate("series", seed=seed) for seed in range(3)]
    scores = [andrey.metrics.score(andrey.fit(m.data, lags=lags), m.truth) for m in made]
    assert np.mean([score["link_f1"] for score in scores]) > 0.94


def test_edges_have_lags_and_confidences():
    result = andrey.fit(shop_frame(), lags=2)
    table = result.edge_table()
    assert between(result) == SHOP_LINKS
    assert table.lag.dtype.kind == "i"
    assert set(table.source) == set(SHOP)
    assert (table[["link", "direction"]] > 0.9).all(axis=None)
    assert ("price[t-2]", "-->", "sales") in result.sure_edges()
    assert set(result.parents("sales")) == {"visits", "price"}
    assert ("price", "-->", "sales", (2,)) in result.summary_edges()
    assert "Graph with lags: 4 series, 3 edges between them" in str(result)


def test_an_unsure_lagged_link_keeps_its_arrow():
    result = andrey.fit(shop_frame(), lags=2)
    unsure = {("ads[t-1]", "visits"): 0.6}
    result = result.with_attribute("link", unsure).with_attribute("direction", unsure)
    assert ("ads[t-1]", "-->", "visits") in result.shown_edges()
    assert "leans" not in str(result)


def test_auto_reaches_a_far_lag():
    frame = shop_frame(800)
    frame["stock"] = 0.7 * frame.price.shift(9) + np.random.default_rng(1).normal(size=800)
    result = andrey.fit(frame[9:], lags="auto")
    assert result.metadata["params"]["lags"] == 9
    assert between(result) == SHOP_LINKS | {("price", "stock", 9)}


def test_random_walks_are_seen_untold_and_have_no_links():
    false = 0
    for seed in range(10):
        walks = np.random.default_rng(seed).normal(size=(300, 10)).cumsum(axis=0)
        result = andrey.fit(walks)
        false += len(between(result))
        assert "taken as time series" in str(result)
    assert false <= 2
    assert len(andrey.fit(walks, lags=0).structure.edges()) > 10
    assert "lags='auto'" in str(andrey.pc(walks))


def test_series_that_wander_together_keep_their_levels():
    rng = np.random.default_rng(0)
    leader, follower = rng.normal(size=500).cumsum(), np.zeros(500)
    for t in range(1, 500):
        follower[t] = 0.7 * follower[t - 1] + 0.3 * leader[t - 1] + rng.normal()
    result = andrey.fit(pd.DataFrame({"leader": leader, "follower": follower}), lags=3)
    assert between(result) == {("leader", "follower", 1)}


@pytest.mark.parametrize("arrangement", ["sorted", "stacked", "runs"])
def test_rows_that_are_only_arranged_are_no_series(arrangement):
    frame, rng = simulate("linear", d=6, n=600, seed=1).data, np.random.default_rng(0)
    if arrangement == "sorted":
        frame = frame.loc[frame.sum(axis=1).sort_values().index].sort_values("x0")
    elif arrangement == "stacked":
        frame += np.repeat(rng.normal(0, 3, (4, 6)), 150, axis=0)
    else:
        frame += np.repeat(rng.normal(0, 4, (100, 1)), 6, axis=0)
    assert "series" not in andrey.fit(frame).metadata


@pytest.mark.parametrize("seed", range(4))
def test_a_panel_gives_the_true_links_alone(seed):
    result = andrey.fit(panel(seed), time="month", unit="shop")
    assert between(result) == SHOP_LINKS
    assert "each unit's own level" in result.metadata["series"]["summary"]


def test_units_may_have_trends_and_seasons_of_their_own():
    frame, rng = panel(0, steps=100), np.random.default_rng(0)
    time, unit = frame.month.rank(method="dense"), pd.factorize(frame.shop)[0]
    slopes, phases = rng.normal(size=(2, 20))[:, unit]
    frame[list(SHOP)] += np.c_[0.1 * slopes * time + 2 * np.sin(np.pi * time / 6 + phases)]
    result = andrey.fit(frame, time="month", unit="shop")
    # Four terms for each unit bias the slopes a little, which can add a further lag to a true link.
    assert between(result) >= SHOP_LINKS
    assert {link[:2] for link in between(result)} == {link[:2] for link in SHOP_LINKS}
    assert "own trend, each unit's own season of 12 steps" in str(result)


def test_many_short_units_make_no_false_links():
    frame = panel(0, units=600, steps=9, kept=1)
    assert between(andrey.fit(frame, time="month", unit="shop", lags=2)) == SHOP_LINKS


def test_short_series_keep_their_levels_and_spikes_add_no_lags():
    assert not andrey.fit(shop_frame(60), lags=2).metadata["series"]["differenced"]
    frame = shop_frame(600)
    frame.loc[100, "ads"] = frame.loc[117, "price"] = 60
    assert andrey.fit(frame, lags="auto").metadata["params"]["lags"] == 3


def test_a_series_that_all_units_share_is_a_cause_only():
    frame, rng = panel(0), np.random.default_rng(0)
    for name in ("rate", "weather", "oil"):
        frame[name] = frame.month.map(
            dict(zip(frame.month.unique(), rng.normal(size=60), strict=True))
        )
    frame["returns"] = 0.5 * frame.weather + rng.normal(size=len(frame))
    result = andrey.fit(frame, time="month", unit="shop")
    assert between(result) == SHOP_LINKS | {("weather", "returns", 0)}
    assert andrey.check(result, frame).passed


def test_counts_are_read_alike_at_every_lag():
    assert between(andrey.fit(np.rint(3 * np.exp(shop_frame() / 3)), lags=2)) == SHOP_LINKS


def test_a_trend_and_a_season_make_no_links():
    time = np.arange(400)[:, None]
    frame = shop_frame() + (0.05 * time + 3 * np.sin(2 * np.pi * time / 17)) * [1, 2, -1, 1]
    result = andrey.fit(frame, lags=3)
    assert between(result) == SHOP_LINKS
    assert "a straight trend, a season of 17 steps" in result.metadata["series"]["summary"]


def test_order_units_and_an_index_do_not_matter():
    frame = panel(0)
    expected = andrey.fit(frame, time="month", unit="shop", lags=2)
    changed = frame.sort_values("sales").assign(ads=frame.ads * -1e6)[frame.columns[::-1]]
    assert between(andrey.fit(changed, time="month", unit="shop", lags=2)) == between(expected)
    assert andrey.fit(frame.set_index(["shop", "month"]), lags=2).structure == expected.structure
    plain = frame.set_index(["shop", frame.month.rank(method="dense").rename("k")]).sort_index()
    assert between(andrey.fit(plain.drop(columns="month"))) == SHOP_LINKS
    dated = shop_frame().set_index(pd.date_range("2020-01-01", periods=400))
    assert between(andrey.fit(dated.sample(frac=1, random_state=0))) == SHOP_LINKS


@pytest.mark.parametrize(
    ("frequency", "form", "step"),
    [
        ("D", "%Y-%m-%d", "day"),
        ("D", "%d/%m/%Y", "day"),
        ("D", "%m/%d/%y", "day"),
        ("D", "%d %B %Y", "day"),
        ("B", "%Y%m%d", "working day"),
        ("h", "%Y-%m-%d %H:%M", "hour"),
        ("W", "%G-W%V", "week"),
        ("ME", "%Y-%m-%d", "month"),
        ("MS", "%b %Y", "month"),
        ("QS", "quarter", "quarter"),
    ],
)
def test_dates_as_people_write_them(frequency, form, step, tmp_path):
    dates = pd.date_range("2001-01-01", periods=100, freq=frequency)
    words = dates.to_period("Q").astype(str) if form == "quarter" else dates.strftime(form)
    frame = shop_frame(100).assign(when=words).drop(index=[40, 41])
    frame.sample(frac=1, random_state=0).to_csv(tmp_path / "dated.csv", index=False)
    timing = select(andrey.data.read_table(tmp_path / "dated.csv"), time="when").timing
    assert timing.step == step
    assert timing.steps.tolist() == frame.sample(frac=1, random_state=0).index.tolist()


@settings(max_examples=25)
@given(st.integers(0, 2**16), st.integers(1, 3))
def test_a_lag_never_crosses_a_hole_or_two_units(seed, lags):
    rng = np.random.default_rng(seed)
    rows = [(u, t) for u in range(3) for t in range(rng.integers(30, 60)) if rng.random() < 0.9]
    frame = pd.DataFrame(rows, columns=["who", "when"]).sample(frac=1, random_state=seed)
    frame["a"], frame["b"] = rng.normal(size=(2, len(frame)))
    window = Series(select(frame, time="when", unit="who")).window(Recipe(lags))
    known = frame.set_index(["who", "when"]).a.to_dict()
    pasts = [[known.get((u, t - k)) for k in range(lags + 1)] for u, t in rows]
    assert window.values[:, ::2].tolist() == [past for past in pasts if None not in past]
    if (quick := shifted_correlation(window)) is not None:
        assert np.allclose(quick, np.corrcoef(window.values.T))


def test_the_quick_correlations_of_a_window_with_holes():
    frame = shop_frame().assign(when=np.arange(400)).drop(index=[7, 100, 101, 300]) + 20
    window = Series(select(frame, time="when")).window(Recipe(4))
    assert np.allclose(shifted_correlation(window), np.corrcoef(window.values.T), atol=1e-12)


@pytest.mark.parametrize(
    ("times", "keywords", "message"),
    [
        ([*range(59), 3], {}, "3 is repeated in 'when', in data rows 4 and 60"),
        (np.random.default_rng(0).uniform(0, 99, 60), {}, "spacing of 'when' is irregular"),
        ([f"0{1 + k % 2}/0{2 - k % 2}/2020" for k in range(60)], {"unit": "who"}, "ambiguous"),
        ([*map(str, range(59)), "soon"], {}, "'when'"),
        ([*range(59), np.nan], {}, "no value in data row 60"),
        (range(60), {"lags": 50}, "Too few steps"),
        (range(60), {"lags": -1}, "lags must be"),
        (range(60), {"method": "pc"}, "For series, use 'auto', 'pcmciplus'"),
        (range(60), {"method": "granger", "lags": 0}, "lags cannot be 0"),
    ],
)
def test_faults_are_named(times, keywords, message):
    frame = shop_frame(60).assign(when=times, who=np.arange(60) // 2)
    with pytest.raises(InputError, match=message):
        andrey.fit(frame, time="when", **keywords)


def test_gaps_and_columns_that_are_no_series():
    frame = shop_frame(600)
    frame = frame.assign(
        weekday=np.arange(600) % 7, old=frame.ads.shift(), total=frame.price.cumsum()
    )
    frame.loc[np.random.default_rng(0).random(600) < 0.03, "sales"] = np.nan
    result = andrey.fit(frame, lags=2)
    assert between(result) == SHOP_LINKS
    assert result.metadata["series"]["left_out"] == {
        "weekday": "fixed by the calendar",
        "old": "a lag of 'ads'",
        "total": "its changes are 'price'",
    }


def test_a_flag_among_the_series():
    frame = shop_frame(800)
    frame["sold_out"] = np.where(
        frame.sales.shift().fillna(0) + frame.ads.sample(frac=1, random_state=1).values > 0,
        "yes",
        "no",
    )
    assert between(andrey.fit(frame, lags=2)) == SHOP_LINKS | {("sales", "sold_out", 1)}


def test_a_curve_without_correlation_is_found():
    frame, rng = shop_frame(800), np.random.default_rng(0)
    frame["waste"] = 0.6 * frame.price.shift(1).fillna(0) ** 2 + rng.normal(size=800)
    assert between(andrey.fit(frame, lags=2)) == SHOP_LINKS | {("price", "waste", 1)}


def test_knowledge_speaks_of_every_lag_unless_it_names_one():
    def links(**known):
        return between(andrey.fit(shop_frame(), lags=2, knowledge=Knowledge(**known)))

    assert not [link for link in links(last=["ads"]) if link[0] == "ads"]
    found = links(forbidden=[("price[t-2]", "sales")], required=[("sales[t-1]", "ads")])
    assert ("price", "sales", 2) not in found
    assert {("price", "sales", 1), ("sales", "ads", 1)} <= found


def test_the_public_series(shared):
    studies = shared / "data/studies"
    macro = andrey.data.read_table(studies / "USMacroG.csv")
    with pytest.raises(InputError, match="'tbill', 'inflation' and 'interest'"):
        andrey.fit(macro)
    result = andrey.fit(macro, exclude=["interest"])
    assert not [link for link in between(result) if "population" in link]
    assert "gdp" in result.parents("unemp")
    series = andrey.fit(andrey.data.read_table(studies / "gapminder.csv")).metadata["series"]
    assert (series["time"], series["unit"]) == ("year", "country")
