"""Graphs with lags in the harness."""

import runpy
from pathlib import Path

import numpy as np
import pytest

from andrey import GraphStructure
from andrey.bench.planning.solutions import adapter
from andrey.bench.records import read_records

LABELS = ("a", "b", "a[t-1]", "b[t-1]")
EDGES = {("a", "-->", "b"), ("b[t-1]", "-->", "a")}

CAMPAIGN = """
format_version = 1
seeds = [0]
warmup = "none"
timed = false

[[data]]
regime = "series"
d = 6
n = 1000

[[solutions]]
package = "andrey"
method = "auto"
grid = { lags = [0, 1, 4] }
"""


def test_the_peers_encodings():
    symbols = np.full((2, 2, 2), "", "<U3")
    symbols[0, 1, 0], symbols[1, 0, 0], symbols[1, 0, 1] = "-->", "<--", "-->"
    weights = np.array([[[0, 0], [0.5, 0]], [[0, 0.3], [0, 0]]])
    for marks in (adapter("tigramite").to_marks(symbols), adapter("lingam").lagged_marks(weights)):
        assert set(GraphStructure.from_numpy(marks, kind="dag", labels=LABELS).edges()) == EDGES


def test_any_depth_is_scored_against_the_truth(run, tmp_path):
    (tmp_path / "lags.toml").write_text(CAMPAIGN)
    done = run("bench", "run", "lags.toml", "--out", "records")
    assert done.returncode == 0, done.stderr
    records = sorted(read_records([tmp_path / "records"]), key=lambda record: record.solution)
    none, few, enough = (record.metrics["link_f1"] for record in records)
    assert none < few < enough == 1
    assert "with its lag and direction" in run("bench", "summarize", "records").stdout


@pytest.mark.peers
@pytest.mark.parametrize("method", ["pcmciplus", "var_lingam"])
def test_the_peers_find_the_same_graphs(method):
    is_same = runpy.run_path(str(Path(__file__).parents[2] / "qa/series_parity.py"))["is_same"]
    assert all(is_same(method, 8, seed) for seed in range(3))
