"""docs/metadata.md lists every key that a result's metadata can have."""

import re
from pathlib import Path

import pytest

import andrey
from andrey.methods.registry import METHODS

PAGE = (Path(__file__).parents[1] / "docs/metadata.md").read_text(encoding="utf-8")
FIRST_CELLS = re.findall(r"^\| (.*?) \|", PAGE, re.MULTILINE)
LISTED = {key for cell in FIRST_CELLS for key in re.findall(r"`(.*?)`", cell)}
# The keys within these are keywords, or names from the user's table or file.
OPEN_ENDED = {"params", "left_out", "targets", "node_roles"}


def unlisted(result):
    keys = set(result.metadata)
    for key, value in result.metadata.items():
        if isinstance(value, dict) and key not in OPEN_ENDED:
            keys |= {f"{key}.{inner}" for inner in value}
    return keys - LISTED


def simulated(regime):
    return andrey.data.simulate(regime, d=4, n=200)


@pytest.mark.parametrize("method", METHODS)
def test_each_method(method):
    data, keywords = simulated("lingam_sf").data, {}
    if "class_node" in METHODS[method].keywords():
        data, keywords = data.assign(x0=data["x0"] > 0), {"class_node": "x0"}
    assert not unlisted(andrey.fit(data, method=method, **keywords))


@pytest.mark.parametrize("method", ["auto", "pc", "direct_lingam"])
def test_a_table_with_gaps_and_identifiers(method):
    data = simulated("lingam_sf").data.assign(patient=[f"p{row}" for row in range(200)])
    data.loc[:9, "x0"] = None
    result = andrey.fit(data, method=method)
    assert {"missing", "left_out"} <= result.metadata.keys()
    assert not unlisted(result)


@pytest.mark.parametrize(
    "asked", [{"model": "rank"}, {"model": "curved"}, {"factors": 1}, {"transform": "rank"}]
)
def test_each_model(asked):
    assert not unlisted(andrey.fit(simulated("linear").data, restarts=0, **asked))


def test_environments():
    runs = simulated("experiments")
    assert not unlisted(andrey.fit(runs.data, environment=runs.environment))


def test_analyses_of_a_table_and_of_series():
    data = simulated("linear").data
    resampled = andrey.bootstrap(data, method="ges", resamples=2)
    assert not unlisted(andrey.independence_test(resampled, data))
    assert not unlisted(andrey.bootstrap(simulated("series").data, lags=1, resamples=2))


def test_a_graph_file(tmp_path):
    (tmp_path / "loop.dagitty").write_text("dag { a [exposure] a -> b -> c -> a }")
    result = andrey.load(tmp_path / "loop.dagitty")
    assert {"node_roles", "feedback"} <= result.metadata.keys()
    assert not unlisted(result)
