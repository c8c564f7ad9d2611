"""Files, metrics, checks, resamples and responses, for graphs with lags."""

import json
import re

import numpy as np
import pytest
from plain_series import SHOP, between, panel, shop_frame

import andrey
from andrey import GraphStructure, InputError, Knowledge
from andrey.analysis.inputs import graph_and_audited_table
from andrey.analysis.stability.halves import Halves
from andrey.data import select

EDGES = [("ads[t-1]", "-->", "visits"), ("visits", "-->", "sales"), ("price[t-2]", "-->", "sales")]
OWN = [(f"{name}[t-1]", "-->", name) for name in SHOP]
TRUTH = GraphStructure.from_edges(EDGES + OWN)


def true_response(steps):
    """Of sales to ads."""
    ads = visits = sales = 0.0
    for step in range(steps):
        visits = 0.5 * visits + 0.6 * ads
        sales, ads = 0.5 * sales + 0.6 * visits, 0.5 * ads + (step == 0)
        yield sales


@pytest.fixture(scope="module")
def result():
    return andrey.fit(shop_frame(), lags=3)


@pytest.mark.parametrize("suffix", ["json", "csv", "graphml", "dot"])
def test_files_keep_the_lags(result, suffix, tmp_path):
    result.save(tmp_path / f"graph.{suffix}")
    assert andrey.metrics.score(andrey.load(tmp_path / f"graph.{suffix}"), TRUTH)["shd"] == 0


def test_an_edge_table_can_be_read_back(result, tmp_path):
    result.edge_table().to_csv(tmp_path / "edges.csv", index=False)
    assert between(andrey.load(tmp_path / "edges.csv")) == between(result)


def test_metrics_count_links_by_lag_and_direction():
    edges = [EDGES[0], ("visits", "---", "sales"), ("price[t-3]", "-->", "sales"), *OWN]
    scores = andrey.metrics.score(GraphStructure.from_edges(edges, kind="pdag"), TRUTH)
    assert (scores["link_f1"], scores["summary_f1"]) == pytest.approx((1 / 3, 2 / 3))
    assert scores["shd"] == 3  # the past of visits settles its edge to sales
    summary = GraphStructure.from_edges([(a.split("[")[0], m, b) for a, m, b in EDGES])
    assert andrey.metrics.score(TRUTH, summary)["shd"] == 0


def test_the_summary_may_have_feedback():
    graph = GraphStructure.from_edges(
        [("a[t-1]", "-->", "b"), ("b", "-->", "a"), ("a[t-3]", "-->", "b")]
    )
    summary = andrey.StructureOutput(graph, None, {}).summary_edges()
    assert set(summary) == {("a", "-->", "b", (1, 3)), ("b", "-->", "a", (0,))}


def test_check_passes_the_truth_and_finds_a_missing_lag():
    frame = select(panel(0), time="month", unit="shop")
    assert andrey.check(TRUTH, frame).passed
    wrong = GraphStructure.from_edges([*EDGES[:2], ("price[t-3]", "-->", "sales"), *OWN])
    worst = andrey.check(wrong, frame).violations[0]
    assert (worst.source, worst.target) == ("price[t-2]", "sales")
    with pytest.raises(InputError, match="arrow to the present"):
        andrey.check(GraphStructure.from_edges([("sales", "-->", "ads[t-1]")]), frame)
    with pytest.raises(InputError, match="no lags"):
        andrey.check(GraphStructure.from_edges([("ads", "-->", "sales")]), frame)


def test_check_blames_wrong_knowledge():
    result = andrey.fit(shop_frame(), lags=2, knowledge=Knowledge(forbidden=[("ads", "visits")]))
    doubts = andrey.check(result, shop_frame()).contradictions
    assert ("forbidden", "ads[t-1]", "visits") in [doubt[:3] for doubt in doubts]


def test_halves_keep_units_or_blocks_whole(result):
    window = graph_and_audited_table(result, shop_frame())[1]
    one, other = (Halves.of(window, 0).rows(number) for number in (0, 1))
    assert sorted([*one, *other]) == list(range(window.rows))
    assert np.count_nonzero(np.diff(one) > 1) < 10
    fitted = andrey.bootstrap(panel(0), time="month", unit="shop", resamples=2)
    window = graph_and_audited_table(fitted, panel(0))[1]
    one, other = (set(window.timing.units[Halves.of(window, 0).rows(number)]) for number in (0, 1))
    assert (len(one), len(other), one & other) == (10, 10, set())
    assert "halves of the units" in str(fitted)


@pytest.mark.parametrize("is_panel", [False, True])
def test_the_intervals_of_a_response_cover_the_truth(is_panel):
    truth, covered = np.array([*true_response(4)]), []
    for seed in range(30):
        table = (
            select(panel(seed, 40, 20), time="month", unit="shop")
            if is_panel
            else shop_frame(300, seed)
        )
        found = andrey.effect(TRUTH, table, cause="ads", outcome="sales", horizon=3)
        low, high = np.transpose(found.interval)
        covered.append((low <= truth) & (truth <= high))
    assert np.mean(covered) > 0.88
    assert found.steps[2].is_clear


def test_a_response_is_of_the_level_of_a_series_that_wanders():
    frame = shop_frame(1500)
    frame = frame.assign(sales=100 * np.exp(0.02 * frame.sales.cumsum() + 0.01 * frame.index))
    result = andrey.fit(frame, lags=2)
    found = andrey.effect(result, frame, cause="ads", outcome="sales", horizon=4)
    assert found.scale == "percent"
    assert found.estimate == pytest.approx(2 * np.cumsum([*true_response(5)]), abs=0.6)


def test_an_open_edge_leaves_the_response_open():
    graph = GraphStructure.from_edges([EDGES[0], ("visits", "---", "sales"), EDGES[2]], kind="pdag")
    found = andrey.effect(graph, shop_frame(), cause="visits", outcome="sales")
    assert found.status == "open"
    assert (found.steps[0].least, found.steps[0].most) == pytest.approx((0, 0.6), abs=0.1)
    told = andrey.effect(
        None, select(shop_frame(), lags=2), cause="visits", outcome="sales", adjust=[]
    )
    assert told.status == "identified"
    assert told.estimate[0] == pytest.approx(0.6, abs=0.1)


def test_the_commands(run, tmp_path):
    run("simulate", "series", "--d", "6", "--out", "made.csv", "--truth", "truth.json")
    run("fit", "made.csv", "--lags", "auto", "--out", "found.json")
    assert (
        json.loads(run("score", "found.json", "truth.json", "--format", "json").stdout)["link_f1"]
        > 0.9
    )
    panel(0).to_csv(tmp_path / "panel.csv", index=False)
    run("fit", "panel.csv", "--time", "month", "--unit", "shop", "--out", "panel.json")
    assert "contradict no" in run("check", "panel.csv", "--graph", "panel.json").stdout
    asked = "--cause", "ads", "--outcome", "sales", "--horizon", "2", "--format", "json"
    assert (
        len(json.loads(run("effect", "panel.csv", "--graph", "panel.json", *asked).stdout)["steps"])
        == 3
    )


def test_pictures_have_lags_on_their_arrows(result):
    summary, unrolled = andrey.draw(result).scene, andrey.draw(result, view="lags").scene
    assert list(summary.nodes) == list(SHOP)
    assert summary.nodes["ads"].caption == "own lag 1"
    assert {(*line.edge[::2], line.label) for line in summary.lines} == {
        ("ads", "visits", "lag 1"),
        ("visits", "sales", "lag 0"),
        ("price", "sales", "lag 2"),
    }
    assert set(unrolled.nodes) == set(TRUTH.labels) | set(SHOP)
    assert set(andrey.draw(result, around="ads").scene.nodes) == {"ads", "visits"}
    deeper = GraphStructure.from_edges([*EDGES, *OWN, ("sales[t-5]", "-->", "ads")])
    missing = [line for line in andrey.draw(result, truth=deeper).scene.lines if line.is_missing]
    assert [(*line.edge[::2], line.label) for line in missing] == [("sales", "ads", "lag 5")]
    assert "lag 2" in andrey.draw(result).svg


@pytest.mark.parametrize("method", ["auto", "pcmciplus", "var_lingam", "granger"])
def test_the_report_speaks_of_series(method):
    keywords = {"time": "month", "unit": "shop", "lags": 2, "bootstrap": 4, "method": method}
    page = andrey.report(panel(0), outcome="sales", **keywords)
    text = " ".join(re.sub("<[^>]+>", "", page.html.partition("<main>")[2]).split())
    assert "price (2 steps earlier) appears to be a direct cause of sales" in text
    assert "After an unexpected rise of &#39;ads&#39; by 1" in text
    assert "month goes up by one month" in text
    assert "Rows are independent" not in text
    for line in re.findall(r'data-edge="(e\d+)" data-ends="n\d n\d"', page.html):
        assert f'<g id="{line}"' in page.html
