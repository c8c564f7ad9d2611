"""What every registered method promises."""

import inspect
import json
import pickle

import numpy as np
import plain
import pyarrow as pa
import pytest

import andrey
from andrey import InputError, Knowledge
from andrey.data import read_table, simulate
from andrey.methods.registry import METHODS
from andrey.parameters import COLUMN_KEYWORDS

# Methods for series have their own contract, in test_series_methods.py.
OF_ROWS = {name: method for name, method in METHODS.items() if not method.needs_time}
# The two classifiers need a class column, and are held to the rest in their own tests.
UNSUPERVISED = {name: m for name, m in OF_ROWS.items() if "class_node" not in m.options}
INFORMED = {name: method for name, method in OF_ROWS.items() if method.takes_knowledge}

LOCAL_SEARCHES = ("hc", "tabu", "chow_liu")  # these need not find the true graph


@pytest.fixture(params=UNSUPERVISED.values(), ids=list(UNSUPERVISED))
def method(request):
    return request.param


with_knowledge = pytest.mark.parametrize("method", INFORMED.values(), ids=INFORMED)


def fit(method, data, **params):
    return andrey.fit(data, method=method.name, **params)


def farm_edges(method):
    if method.kind != "pag" or method.name.endswith("lingam"):
        return plain.FARM_EDGES
    return {(a, "o->" if b == "crop" else mark, b) for a, mark, b in plain.FARM_EDGES}


def tangled(seed):
    """Too few rows for so dense a graph, so that ties and conflicts abound."""
    return simulate("linear_gauss_er", d=10, n=80, degree=4, seed=seed)


@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
def test_the_registry_describes_the_function(method):
    function = getattr(andrey, method.name)
    data, *keywords = inspect.signature(function).parameters.values()
    assert data.name == "data"
    assert {keyword.name for keyword in keywords} == {*method.keywords(), *COLUMN_KEYWORDS}
    assert all(keyword.kind is keyword.KEYWORD_ONLY for keyword in keywords)
    assert method.name in andrey.__all__


def test_the_result_is_valid_and_says_how_it_was_made(method, tmp_path):
    frame = plain.farm()
    result = fit(method, frame)
    assert (result.structure.kind, result.structure.labels) == (method.kind, tuple(frame))
    assert result.metadata["algorithm"] == method.name
    assert result.metadata["version"] == andrey.__version__
    assert fit(method, frame, **result.metadata["params"]).structure == result.structure
    if method.name not in LOCAL_SEARCHES:
        assert set(result.structure.edges()) == farm_edges(method)

    result.save(tmp_path / "result.json")
    for copy in (andrey.load(tmp_path / "result.json"), pickle.loads(pickle.dumps(result))):
        assert (copy.structure, copy.metadata) == (result.structure, result.metadata)
    json.dumps(result.metadata, allow_nan=False)


def test_input_is_left_alone_whatever_its_form(method):
    frame = tangled(0).data
    values = frame.to_numpy().copy(order="C")
    values.flags.writeable = False
    forms = [frame, values, np.asfortranarray(values), values.tolist(), pa.table(frame)]
    assert len({fit(method, form).structure for form in forms}) == 1
    assert np.array_equal(frame, values)


@pytest.mark.parametrize("seed", range(25))
def test_order_names_and_units_do_not_matter(method, seed):
    rng = np.random.default_rng(seed)
    values = tangled(seed).table.values
    order = rng.permutation(10)
    units = rng.choice([-1, 1], 10) * 10.0 ** rng.integers(-9, 9, 10)
    changed = (rng.permutation(values) + rng.normal(0, 50, 10))[:, order] * units
    expected = fit(method, values).structure
    assert expected.defect is None
    assert np.array_equal(
        fit(method, changed).structure.to_numpy(), expected.to_numpy()[np.ix_(order, order)]
    )


def test_two_columns_in_either_order(method):
    values = plain.farm()[["rain", "crop"]].to_numpy()
    marks = fit(method, values).structure.to_numpy()
    assert marks.any()
    assert np.array_equal(fit(method, values[:, ::-1]).structure.to_numpy(), marks.T)


def test_a_constant_column_stays_without_edges(method):
    frame = plain.farm()
    result = fit(method, frame.assign(site=np.resize([0.1 + 0.2, 0.3], len(frame))))
    assert result.structure.edges() == fit(method, frame).structure.edges()
    assert result.structure.labels[-1] == "site"
    assert "Note: Constant, and so left without edges: 'site'." in str(result)
    assert fit(method, np.ones((30, 3))).structure.edges() == []
    assert fit(method, frame[["rain"]].assign(site=1)).structure.edges() == []


def test_unusable_data_are_refused(method):
    frame = plain.farm()
    for data, reason in [
        (frame.assign(inches=frame.rain / 25.4), "'rain' and 'inches'"),
        (frame.assign(gap=frame.rain.where(frame.soil > 0)), "'gap'"),
        (frame.assign(typo=["1"] * 599 + ["l"]), "'typo'"),
        (frame.head(4), "4 rows are too few for 5 columns"),
    ]:
        with pytest.raises(InputError, match=reason):
            fit(method, data)


def test_wrong_settings_are_refused(method):
    with pytest.raises(InputError, match="not 'colour'"):
        fit(method, plain.farm(), colour="red")
    if not method.takes_knowledge:
        with pytest.raises(InputError, match="not 'knowledge'"):
            fit(method, plain.farm(), knowledge=Knowledge())
    for keyword in method.keywords():
        for value in (-1, float("nan"), "nonsense", [1], True):
            is_name = keyword in ("first", "last") and value in ("nonsense", [1])
            with pytest.raises(InputError, match="lack" if is_name else f"{keyword} must be"):
                fit(method, plain.farm(), **{keyword: value})


@pytest.mark.parametrize("seed", range(40))
@with_knowledge
def test_knowledge_is_obeyed_even_against_the_data(method, seed):
    rng = np.random.default_rng(seed)
    frame = tangled(seed).data
    names = rng.permutation(frame.columns).tolist()
    pairs = [tuple(sorted(rng.choice(10, 2, replace=False))) for _ in range(3)]
    required = {(names[a], names[b]) for a, b in pairs[: seed % 4]}
    forbidden = {tuple(rng.choice(names, 2, replace=False).tolist()) for _ in range(25)} - required
    tiers = [names[:3], names[3:5], names[8:]] if seed % 3 else []
    known = Knowledge(tiers=tiers, required=required, forbidden=forbidden)
    graph = fit(method, frame, knowledge=known).structure

    assert graph.defect is None
    assert method.kind == "pag" or graph.to_dag().skeleton() == graph.skeleton()
    possible = {(a, b) for a, b, mark in graph.to_networkx().edges(data="mark") if mark != "<->"}
    against_tiers = {
        (a, b) for k, tier in enumerate(tiers) for a in tier for t in tiers[:k] for b in t
    }
    assert not possible & (forbidden | against_tiers)
    assert {(a, "-->", b) for a, b in required} <= set(graph.edges())


@with_knowledge
def test_knowledge_that_orients_more_gives_a_pdag(method):
    frame = plain.farm()[["crop", "price", "sales"]]
    graph = fit(method, frame, knowledge=Knowledge(tiers=[["sales"], ["price"]])).structure
    assert graph.kind == ("pdag" if method.kind == "cpdag" else method.kind)
    if method.name not in (*LOCAL_SEARCHES, "direct_lingam"):  # LiNGAM orients crop --> price
        assert set(graph.edges()) == {
            ("sales", "o->" if method.kind == "pag" else "-->", "price"),
            ("price", "-->", "crop"),
        }
    with pytest.raises(InputError, match="'prize'"):
        fit(method, frame, knowledge=Knowledge(first=["prize"]))


def test_the_sample_inputs(method, inputs):
    def edges(name, **params):
        return set(fit(method, read_table(inputs / f"{name}.csv"), **params).structure.edges())

    assert edges("clean") == edges("units_extreme") == edges("constant_inexact")
    assert edges("clean") == farm_edges(method) or method.name in LOCAL_SEARCHES
    if method.kind == "cpdag":
        apart = Knowledge(forbidden=[("seed", "leaf"), ("leaf", "seed")])
        mark = "-->" if "directions" in method.options else "---"  # its noise is uniform
        assert edges("chain", knowledge=apart) == {("seed", mark, "stem"), ("stem", mark, "leaf")}
    for name, reason in [
        ("duplicate", "'rain' and 'rain_in'"),
        ("few_rows", "6 rows .* 10 columns"),
        ("sum_rounded", "'price', 'rain' and 'total'"),
        ("one_hot", "'zone0', 'zone1' and 'zone2'"),
    ]:
        with pytest.raises(InputError, match=reason):
            edges(name)
    table = pa.csv.read_csv(inputs / "order.csv")
    orders = [np.random.default_rng(seed).permutation(9).tolist() for seed in range(6)]
    assert len({fit(method, table.select(order)).structure for order in orders}) == 1


@pytest.mark.parametrize("method", OF_ROWS.values(), ids=OF_ROWS)
def test_every_method_goes_through_every_later_step(method, tmp_path):
    frame = plain.farm().assign(junk=np.arange(600) % 7 + 0.5)
    keywords = {"exclude": ["junk"]}
    if "class_node" in method.options:
        frame, keywords["class_node"] = frame.assign(rain=frame.rain > 0), "rain"
    result = getattr(andrey, method.name)(frame, **keywords)
    assert result.structure == fit(method, frame, **keywords).structure
    assert "junk" not in result.structure.labels
    result.save(tmp_path / "result.json")
    stored = andrey.load(tmp_path / "result.json")
    assert stored.edge_table().equals(result.edge_table())
    assert andrey.check(stored, frame).edges
    assert andrey.effect(stored, frame, cause="price", outcome="sales").cause == "price"
    resampled = andrey.bootstrap(stored, frame, resamples=2)
    assert resampled.metadata["stability"]["method"] == method.name
    page = andrey.report(frame, method=method.name, outcome="sales", bootstrap=2, **keywords)
    assert page.result.structure == result.structure
    assert method.name in page.html
