import csv
import io
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from andrey import InputError
from andrey.bench.output.export import to_csv, to_json, write_folder
from andrey.bench.output.markdown import render, render_all
from andrey.bench.output.page import plots_of, with_current_tables
from andrey.bench.planning.campaign import built_in_campaigns
from andrey.bench.summaries.summary import summarize
from andrey.bench.wording import duration, three_figures

ROOT = Path(__file__).parents[2]


def paired(record, ratios):
    """Andrey's time differs by dataset, so a ratio of medians would give another answer."""
    return [
        record(solution, seconds=ours * factor, seed=seed)
        for seed, (ours, ratio) in enumerate(zip([4, 0.5, 0.25, 2], ratios, strict=False))
        for solution, factor in [("andrey", 1), ("peer", ratio)]
    ]


def comparison(records):
    (summary,) = summarize(records)
    (only,) = summary.comparisons
    return only


def test_the_ratio_is_the_median_over_datasets(record):
    records = paired(record, [955.73, 801.20, 941.05])
    found = comparison(records)
    assert (found.ratio, found.lowest_ratio, found.highest_ratio) == (941.05, 801.20, 955.73)
    row = "| er | 20 | 200 | andrey | peer | 3 | 941 (801 to 956) | 3 of 3 | - | 2 / 2 / 20 |"
    assert row in render_all(summarize(records))


def test_an_even_count_averages_the_middle_two(record):
    assert comparison(paired(record, [10, 1000, 20, 30])).ratio == 25


def test_repeats_give_their_median_before_the_division(record):
    ours = [record(seconds=s, repeat=i) for i, s in enumerate([1, 100, 2])]
    theirs = [record("peer", seconds=s, repeat=i) for i, s in enumerate([10, 30])]
    assert comparison(ours + theirs).ratio == 10


@pytest.mark.parametrize(
    "difference",
    [{"run_id": "r2"}, {"cpu": "Other"}, {"threads": 2}, {"dataset_hash": "x"}, {"group": "ges"}],
)
def test_only_like_is_paired_with_like(record, difference):
    (summary,) = summarize([record(), record("peer", **difference)])
    assert len(summary.results) == 2
    assert summary.comparisons == ()


def test_two_runs_are_each_paired_within_themselves(record):
    second = [record(seconds=10, run_id="r2"), record("peer", seconds=40, run_id="r2")]
    found = comparison([record(seconds=1), record("peer", seconds=2), *second])
    assert (found.pairs, found.lowest_ratio, found.highest_ratio) == (2, 2, 4)
    assert len(summarize([record(), record(campaign_hash="c2")])) == 2


def test_a_fit_that_did_not_finish_has_no_ratio(record):
    late = [
        record(seed=1),
        record("peer", seed=1),
        record("peer", seed=1, repeat=1, status="timeout"),
    ]
    large = [record(d=50), record("peer", d=50, status="timeout")]
    (summary,) = summarize([record(), record("peer", seconds=5), *late, *large])
    assert [(c.pairs, c.ratio) for c in summary.comparisons] == [(1, 5), (0, None)]
    text = render_all([summary])
    assert "| er | 20 | 200 | 2 | 1.00 s | 5.00 s (on 1); did not finish in 60 s |" in text
    assert "| er | 50 | 200 | 1 | 20 | 2 | did not finish in 60 s |" in text


def test_same_graphs_and_bic_are_counted_by_pair(record):
    theirs = [("g", 100.0), ("other", 99.0), ("other", 105.0), ("g", None)]
    records = [record(seed=seed, bic=100.0) for seed in range(4)]
    records += [record("peer", seed=s, structure_hash=g, bic=b) for s, (g, b) in enumerate(theirs)]
    found = comparison(records)
    assert (found.same_graph, found.graph_pairs) == (2, 4)
    assert (found.bic_as_good, found.bic_pairs) == (2, 3)


def test_losses_are_listed_and_never_filtered(record):
    records = [record(seconds=3, shd=20), record("peer", shd=21, valid=False)]
    records += [record(d=50, status="memory"), record("peer", d=50)]
    text = render_all(summarize(records))
    assert (
        "- **andrey beside peer**: er, d = 20, n = 200 (3.00 x the time); "
        "er, d = 50, n = 200 (only it failed on 1)\n" in text
    )
    assert text.endswith("empty graph:**\n\n- **peer**: er, d = 20, n = 200 (21 against 20)\n")
    assert "| 20 | 20 | 21 (1 invalid) |" in text


def test_the_short_tables_keep_every_figure_and_every_loss(record):
    records = [record(seconds=2, shd=30), record("peer", 1, shd=3), record("other", 8, shd=40)]
    records += [record(d=50, seconds=1), record("peer", d=50, status="timeout")]
    (summary,) = summarize(records)
    assert render(summary, ["overview", "speedups", "losses"]).splitlines()[4:] == [
        "| Solution | er, d = 20, n = 200 | er, d = 50, n = 200 |",
        "| --- | --- | --- |",
        "| Empty graph | 20 | 20 |",
        "| andrey | 30 in 2.00 s | 2 in 1.00 s |",
        "| other | 40 in 8.00 s | - |",
        "| peer | 3 in 1.00 s | did not finish in 60 s |",
        "",
        "**Times faster** (range), and on how many of the datasets the two graphs were the same.",
        "",
        "| Data | andrey beside other | andrey beside peer |",
        "| --- | --- | --- |",
        "| er, d = 20, n = 200 | 4.00; 1 of 1 | 0.500; 1 of 1 |",
        "| er, d = 50, n = 200 | - | peer: did not finish in 60 s |",
        "",
        "**Slower or less accurate:**",
        "",
        "- **andrey beside peer**: er, d = 20, n = 200 (2.00 x the time, errors 30 against 3)",
        "- **andrey beside the empty graph**: er, d = 20, n = 200 (errors 30 against 20)",
    ]


def test_a_pag_is_judged_by_endpoints(record):
    (summary,) = summarize([record(kind="pag", metrics={"shd": 19, "shd_endpoint": 30})])
    assert (summary.results[0].shd, summary.results[0].empty_shd) == (30, 40)
    assert summary.worse_than_empty == []


def test_memory_is_shown_beside_the_data(record):
    records = [record(d=2000, n=20000, peak_bytes=900_000_000, baseline_bytes=500_000_000)]
    assert "| er | 2,000 | 20,000 | 1 | 320 | 900 (+400) |" in render_all(summarize(records))


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.data())
def test_the_order_of_records_does_not_matter(record, data):
    records = [*paired(record, [3, 0.5, 7]), record(d=50), record("b", d=50, status="crash")]
    assert to_json(summarize(data.draw(st.permutations(records)))) == to_json(summarize(records))


def test_names_stay_text_in_every_format(record, tmp_path):
    name = "=1+1 | <b>$x^$ [a](b) _c_"
    records = [
        record(s, d=d, dataset="../<i>", campaign="@home") for s in (name, "_x") for d in (5, 9)
    ]
    paths = write_folder(summarize(records), tmp_path)

    assert sorted(paths) == sorted(tmp_path.iterdir())
    assert r"| =1+1 \| \<b\>\$x^\$ \[a\](b) \_c\_ |" in (tmp_path / "summary.md").read_text()
    row = next(csv.DictReader(io.StringIO((tmp_path / "results.csv").read_text())))
    assert (row["campaign"], row["solution"]) == ("'@home", f"'{name}")
    (campaign,) = json.loads((tmp_path / "summary.json").read_text())["campaigns"]
    assert campaign["results"][0]["solution"] == name
    page = (tmp_path / "summary.html").read_text()
    assert ("<b>$x" in page, "&lt;b&gt;$x^$" in page) == (False, True)
    for figure in tmp_path.glob("accuracy*.svg"):
        assert {name, "_x"} <= set(ElementTree.parse(figure).getroot().itertext())
    (plot,) = tmp_path.glob("scaling*.svg")
    assert {name, "_x", "@home: ../<i>"} <= set(ElementTree.parse(plot).getroot().itertext())


def test_csv_keeps_full_precision(record):
    text = to_csv(summarize(paired(record, [955.73, 801.20, 941.05])), "comparisons")
    (row,) = csv.DictReader(io.StringIO(text))
    assert (row["ratio"], row["d"], row["empty_shd"]) == ("941.05", "20", "20")


def test_numbers_for_people():
    assert list(map(three_figures, [0.001234, 9.996, 12345.6])) == ["0.00123", "10.0", "12,346"]
    assert list(map(duration, [0.00025, 0.9999, 101.4])) == ["0.250 ms", "1.00 s", "101 s"]


def test_a_page_changes_only_between_its_markers(record, tmp_path):
    page = "Before\n<!-- tables of study: speed -->\nstale\n<!-- end of tables -->\nAfter\n"
    assert with_current_tables(page, tmp_path) == page.replace("stale", "\nNot recorded.\n")
    (tmp_path / "study").mkdir()
    (tmp_path / "study/records.jsonl").write_bytes(record().to_line())
    updated = with_current_tables(page, tmp_path)
    assert updated.endswith("| er | 20 | 200 | 1 | 1.00 s |\n\n<!-- end of tables -->\nAfter\n")
    assert with_current_tables(updated, tmp_path) == updated
    with pytest.raises(InputError, match="incomplete"):
        with_current_tables(page.replace("end of", "") + page, tmp_path)


def test_the_documented_tables_are_those_of_the_records():
    page = (ROOT / "docs/benchmarks.md").read_text(encoding="utf-8")
    advice = "Run: andrey bench update-page docs/benchmarks.md records"
    assert page == with_current_tables(page, ROOT / "records"), advice
    for name, plot in plots_of(page, ROOT / "records").items():
        assert plot.fingerprint in (ROOT / "docs" / name).read_text(encoding="utf-8"), advice
    for name in built_in_campaigns().keys() - {"smoke"}:
        assert f"<!-- tables of {name}: " in page
