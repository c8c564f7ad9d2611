import json
import pickle
import sys
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter

import andrey
from andrey import GraphStructure, InputError, Knowledge
from andrey.analysis.stability.halves import Halves
from andrey.data import as_table, load_dataset, simulate
from andrey.graphs.frequencies import EdgeFrequency, consensus_graph
from andrey.graphs.marks import ENDS
from andrey.methods.registry import METHODS


@pytest.fixture(scope="module")
def weak():
    return simulate("linear_gauss_er", d=8, n=200, weights=(0.1, 0.7), seed=1).data


def frequencies(stability):
    labels = stability.structure.labels
    return {
        (a, mark, b): stability.frequency(a, b, mark)
        for a in labels
        for b in labels
        for mark in (None, *ENDS)
    }


def test_the_frequencies_are_those_of_plain_fits_to_the_halves(weak):
    found = andrey.bootstrap(weak, method="fci", resamples=10)
    halves = Halves.of(as_table(weak), 0)
    params, counts = found.metadata["stability"]["params"], Counter()
    for number in range(10):
        for a, mark, b in andrey.fci(weak.iloc[halves.rows(number)], **params).structure.edges():
            counts[a, mark, b] += 1
    assert len(counts) > len(found.structure.edges())
    for (a, mark, b), count in counts.items():
        assert found.frequency(a, b, mark) == count / 10
    assert sum(edge.adjacency for edge in found.edges) == pytest.approx(counts.total() / 10)
    assert found.structure == andrey.fci(weak).structure


@settings(max_examples=40)
@given(st.integers(0, 999), st.integers(8, 40))
def test_the_halves_hold_the_same_rows_however_the_table_is_laid_out(seed, rows):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "a": rng.integers(0, 2, rows),
            "b": rng.integers(0, 2, rows),
            "c": rng.random(rows).round(1),
        }
    ).assign(d=rng.choice([*"xyz"], rows))
    table = table.mask(rng.random(table.shape) < 0.1)
    other = table.iloc[rng.permutation(rows), ::-1].assign(c=lambda t: 1.8 * t.c + 32)
    first, second = Halves.of(as_table(table), seed), Halves.of(as_table(other), seed)
    drawn = table.loc[other.index[second.rows(2)]]
    assert np.array_equal(
        table.iloc[first.rows(2)].astype(str).fillna(""), drawn.astype(str).fillna("")
    )
    assert len({*first.rows(2), *first.rows(3)}) == rows // 2 * 2


@pytest.mark.parametrize("kind", ["continuous", "categorical", "mixed"])
def test_no_order_unit_or_thread_count_changes_a_frequency(weak, kind):
    data = {
        "continuous": weak,
        "categorical": load_dataset("asia", n=600, categorical=True).data,
        "mixed": weak.assign(x0=np.where(weak.x0 > 0, "high", "low")),
    }[kind]
    other = data.sample(frac=1, random_state=0).iloc[:, ::-1]
    other = other.assign(**{name: 5 - 1e6 * other[name] for name in other.select_dtypes("number")})
    expected = frequencies(andrey.bootstrap(data, resamples=12, threads=1))
    assert frequencies(andrey.bootstrap(other, resamples=12, threads=3)) == expected
    assert frequencies(andrey.bootstrap(data, resamples=12, seed=1)) != expected


def test_the_columns_of_an_array_may_be_in_any_order(weak):
    first, second = (Halves.of(as_table(weak.to_numpy()[:, ::step]), 0) for step in (1, -1))
    assert np.array_equal(first.order, second.order)


@pytest.mark.parametrize("method", [name for name, m in METHODS.items() if not m.needs_time])
def test_every_method_finds_a_strong_edge_every_time(method):
    data = simulate("lingam_sf", d=4, n=300, weights=(0.8, 1), seed=2)
    a, _, b = data.truth.edges()[0]
    keywords = {"class_node": a} if "class_node" in METHODS[method].keywords() else {}
    table = data.data.assign(**{a: data.data[a] > 0}) if keywords else data.data
    found = andrey.bootstrap(table, method=method, resamples=4, **keywords)
    assert found.frequency(a, b) == 1
    assert found.consensus().defect is None


def test_knowledge_binds_every_half_and_survives_a_file(weak, tmp_path):
    knowledge = Knowledge(required=[("x0", "x1")], tiers=[["x2", "x3"], ["x4", "x5"]])
    found = andrey.bootstrap(weak, knowledge=knowledge, resamples=10)
    assert found.frequency("x1", "x0", "<--") == 1
    found.save(tmp_path / "r.json")
    again = andrey.bootstrap(andrey.load(tmp_path / "r.json"), weak, resamples=10)
    assert again.edges == found.edges == pickle.loads(pickle.dumps(found)).edges
    assert json.loads(found.to_json()) == found.to_dict()


def test_an_arrow_chosen_at_will_is_not_counted_as_one():
    data = simulate("linear_gauss_er", d=2, n=100, seed=0).data
    for method in ("hc", "chow_liu"):
        assert andrey.bootstrap(data, method=method, resamples=4).frequency("x0", "x1", "---") == 1


def test_an_edge_at_the_bar_is_found_half_of_the_time():
    noise = np.random.default_rng(0).standard_normal((1000, 30))
    data = np.linalg.qr(noise - noise.mean(axis=0))[0]
    data[:, 1] += data[:, 0] * np.sqrt((np.log(1000) + 2.5 * np.log(30)) / 1000)
    found = andrey.bootstrap(data, resamples=60)
    assert 0.4 <= found.frequency("x0", "x1") <= 0.6


def test_halves_that_cannot_be_fitted_are_counted_and_said(weak):
    copy = weak.x0.copy()
    copy[:2] += [1, -2]  # a half without these two rows has a duplicate column
    found = andrey.bootstrap(weak.assign(copy=copy), resamples=40)
    halves = Halves.of(as_table(weak.assign(copy=copy)), 0)
    failed = sum(not {0, 1} & set(halves.rows(number)) for number in range(40))
    assert 0 < failed == 40 - found.metadata["stability"]["fitted"]
    assert f"{failed} of 40 halves of the rows could not be fitted" in str(found)
    with pytest.raises(InputError, match=r"4 of 4 halves.*too few"):
        andrey.bootstrap(weak[:16], resamples=4)


def test_the_consensus_opens_the_weakest_arrow_of_a_cycle():
    edges = [
        EdgeFrequency(a, None, b, 0.9, {"-->": share, "<--": 0.9 - share})
        for a, b, share in [("a", "b", 0.8), ("b", "c", 0.5), ("c", "a", 0.7), ("c", "d", 0.45)]
    ] + [EdgeFrequency("a", None, "d", 0.4, {"-->": 0.4})]
    like = GraphStructure.from_edges([], kind="cpdag", labels="abcd")
    expected = [("a", "-->", "b"), ("c", "-->", "a"), ("b", "---", "c"), ("c", "---", "d")]
    assert consensus_graph(edges, like, 0.5) == GraphStructure.from_edges(expected, kind="pdag")


def test_a_cluster_gives_what_threads_give(weak):
    import distributed

    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
    ) as cluster:
        found = andrey.bootstrap(weak, resamples=10, scheduler=cluster.scheduler_address)
    assert found.to_json() == andrey.bootstrap(weak, resamples=10).to_json()


def test_without_dask_the_error_says_how_to_get_it(weak, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r'pip install "\.\[cluster\]"'):
        andrey.bootstrap(weak, scheduler=object())


@pytest.mark.parametrize(
    ("keywords", "complaint"),
    [
        ({"resamples": 1}, "from 2"),
        ({"resamples": 2.5}, "whole number"),
        ({"alpha": 0.1}, "not 'alpha'"),
        ({"method": "pc", "indep_test": lambda *_: 1.0}, "test of your own"),
        ({"data": [[1, 2]]}, "Call bootstrap"),
    ],
)
def test_bad_input(weak, keywords, complaint):
    with pytest.raises(InputError, match=complaint):
        andrey.bootstrap(weak, **keywords)


def test_a_half_is_not_read_as_a_series_where_the_whole_was_not():
    rng = np.random.default_rng(0)
    series = pd.DataFrame(lfilter([1], [1, -0.9], rng.normal(size=(2000, 4)), axis=0)).add_prefix(
        "x"
    )
    result = andrey.fit(series.sample(frac=1, random_state=0))
    assert andrey.bootstrap(result, series, resamples=4).structure == result.structure
