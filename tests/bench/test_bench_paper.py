"""The statistics of a study against independent ones, and its tables for a paper."""

import shutil
import subprocess
from itertools import permutations, product

import networkx as nx
import numpy as np
import pytest
from andrey.adapters import baseline
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import average_precision_score

import andrey
from andrey.bench import worker
from andrey.bench.estimates import pack_graph, unpack_graph
from andrey.bench.output import latex
from andrey.bench.output.markdown import render_all
from andrey.bench.scoring.confidence import average_precision
from andrey.bench.scoring.sortability import sortabilities
from andrey.bench.summaries.inference import holm, paired_tests, rankings, signed_rank_p, spread_of
from andrey.bench.summaries.summary import summarize
from andrey.bench.worker import confidences_of

SEEDED = settings(derandomize=True, deadline=None, max_examples=40)


@SEEDED
@given(st.lists(st.integers(-3, 3), min_size=1, max_size=9))
def test_the_signed_rank_test_equals_trying_every_sign(gaps):
    signed = np.array([gap for gap in gaps if gap])
    ranks = stats.rankdata(np.abs(signed))
    sums = np.abs([np.dot(signs, ranks) for signs in product([-1, 1], repeat=len(ranks))])
    expected = np.mean(sums >= abs(np.sign(signed) @ ranks))
    assert signed_rank_p(np.array(gaps)) == pytest.approx(expected)


def test_intervals_and_adjustments():
    values = np.random.default_rng(0).normal(0.3, 1, 30)
    assert spread_of(values)[2:] == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval()
    )
    assert signed_rank_p(values) == pytest.approx(stats.wilcoxon(values, method="exact").pvalue)
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


@SEEDED
@given(st.lists(st.tuples(st.sampled_from([0, 0.2, 0.5, 1]), st.booleans()), min_size=1))
def test_average_precision_equals_scikit_learn_s(pairs):
    stated, is_true = map(np.array, zip(*[*pairs, (0, True), (0, False)], strict=True))
    found = average_precision(stated[:-2], is_true[:-2], is_true.sum(), len(stated))
    assert found == pytest.approx(average_precision_score(is_true, stated))


@pytest.mark.parametrize("seed", range(5))
def test_sortability_equals_a_count_over_paths(seed):
    made = andrey.data.simulate("linear_gauss_er", d=7, n=200, degree=3, seed=seed)
    values = made.table.values * np.random.default_rng(seed).uniform(1, 9, 7)
    marks = made.truth.to_numpy()
    graph = nx.DiGraph(marks == 1)
    joined = {
        (a, b, len(path))
        for a, b in permutations(range(7), 2)
        for path in nx.all_simple_paths(graph, a, b)
    }
    unexplained = [np.linalg.lstsq(np.delete(values, v, 1), values[:, v])[1][0] for v in range(7)]
    variance = values.var(axis=0)
    r2 = 1 - np.array(unexplained) / (200 * variance)
    expected = [
        np.mean([(np.sign(round(by[b] - by[a], 9)) + 1) / 2 for a, b, _ in joined])
        for by in (variance, r2)
    ]
    assert list(sortabilities(np.cov(values.T), marks).values()) == pytest.approx(
        expected, abs=1e-6
    )
    assert sortabilities(np.cov(made.table.values.T), marks)["variance_sortability"] == 0.5


def test_the_sorting_baselines_follow_their_criteria():
    weights = np.zeros((4, 4))
    weights[3, 1] = weights[2, 1] = weights[1, 0] = 1.5
    values = np.random.default_rng(0).normal(size=(2000, 4)) @ np.linalg.inv(np.eye(4) - weights)
    by_variance, by_r2 = (baseline.METHODS[name].prepare() for name in ("variance_sort", "r2_sort"))
    assert (by_variance(values) == (weights != 0)).all()
    assert by_variance(values * [0.01, 1, 1, 1])[0, 1]
    assert (by_r2(values) == by_r2(values * [0.01, 1, 50, 1])).all()
    assert by_r2(values)[:, 1].sum() == 3  # the others explain it best, so it comes last


@pytest.mark.parametrize("regime", ["linear_gauss_er", "latent_gauss_er"])
@pytest.mark.parametrize("degree", [0.01, 3])
def test_a_packed_graph_comes_back_whole(regime, degree):
    graph = andrey.data.simulate(regime, d=30, degree=degree).truth
    found = unpack_graph(pack_graph(graph))
    assert (found, found.labels) == (graph, graph.labels)


def test_older_records_of_different_kinds_are_not_mixed_in_one_table(record):
    text = render_all(summarize([record(shd=0), record("exact", shd=2, kind="dag")]))
    by_class, by_dag = text.split("**Structural Hamming distance**")[1:]
    assert by_class.startswith(" (SHD) between equivalence classes")
    assert ("exact" in by_class, "| Empty graph | exact |" in by_dag) == (False, True)
    assert "| 0 / 2 (DAG SHD) / 20 |" in text


def test_andrey_s_confidences_are_those_of_its_edge_table():
    result = andrey.fit(andrey.data.load_dataset("asia").data, method="pc")
    (a, _, b), (c, _, d), *_ = result.structure.edges()
    result = result.with_attribute("link", {(a, b): 0.9, (c, d): 0.6})
    result = result.with_attribute("direction", {(a, b): 0.7, (c, d): np.nan})
    place = result.structure.labels.index
    expected = [(place(a), place(b), 0.9, 0.7 / 0.9), (place(c), place(d), 0.6, None)]
    assert confidences_of(result) == expected
    assert list(result.edge_table()["link"].dropna()) == [0.9, 0.6]


def test_a_failure_ranks_last_and_a_solution_never_started_is_shown(record):
    records = [record(seed=seed, shd=5) for seed in range(4)]
    records += [record("peer", seed=0, shd=1), record("peer", seed=1, shd=5)]
    records += [record("peer", seed=2, status="timeout"), record(d=50)]
    (summary,) = summarize(records)
    (ranking,) = rankings(summary)
    assert (ranking.datasets, ranking.mean_ranks) == (3, {"andrey": 1.5, "peer": 1.5})
    assert [(t.datasets, t.fewer, t.more, t.difference) for t in paired_tests(summary)] == [
        (2, 0, 1, 2)
    ]
    assert "| peer | 60 s | 3 of 5 | er, d = 50 |" in render_all([summary])


def test_a_solution_marked_as_the_reference_meets_andrey(record):
    ours = record("mine", package="file", group="*", reference=True)
    (summary,) = summarize([record(), ours])
    assert [(c.reference, c.other) for c in summary.comparisons] == [("mine", "andrey")]


def test_repeats_finished_by_a_later_run_are_one_dataset(record):
    records = [record(), record(repeat=1, run_id="later"), record("peer")]
    (summary,) = summarize(records)
    assert ([r.datasets for r in summary.results], summary.comparisons) == ([1, 1], ())


def awkward_tables(record):
    names = [r"\input{x} 100% a_b & #1 $^~", "[α] <é|--> 東", *(f"peer {k}" * 3 for k in range(7))]  # noqa: RUF001
    records = [
        record(name, shd=seed + k, seed=seed, d=d, dataset="*x", campaign="a\nb")
        for (k, name), seed, d in product(enumerate(names), range(2), range(5, 11))
    ]
    return latex.render_all(summarize(records))


def test_names_stay_text_in_latex(record):
    tables = awkward_tables(record)
    assert tables.isascii()
    assert r"{\textbackslash}input\{x\} 100\% a\_b \& \#1 \$" in tables
    assert "\n{}*x & " in tables


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_compiles_and_fits_the_page(record, tmp_path):
    (tmp_path / "t.tex").write_text(latex.document(awkward_tables(record)))
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "t.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert "Overfull" not in done.stdout


def test_the_recorded_version_is_that_of_the_code_that_runs(monkeypatch):
    monkeypatch.setattr(worker, "installed_version", lambda name: ["0.0.1"])
    assert worker.versions("andrey")["andrey"] == andrey.__version__
