"""Column types, and every search on categorical and mixed tables."""

import networkx as nx
import numpy as np
import pandas as pd
import plain
import pytest
from pgmpy import structure_score
from pgmpy.base import DAG
from sklearn.metrics import mutual_info_score

import andrey
from andrey import GraphStructure, InputError
from andrey.data import as_table, load_dataset, read_table, select
from andrey.methods.registry import METHODS

CAUSAL = [
    "auto",
    "hybrid",
    "pc",
    "fci",
    "gfci",
    "ges",
    "xges",
    "boss",
    "grasp",
    "tabu",
    "exact_search",
]
SKELETON = {frozenset((a, b)) for a, _, b in plain.FARM_EDGES}


def categorical_farm(rows=4000):
    rng = np.random.default_rng(0)

    def blurred(values, levels):
        return np.where(rng.random(rows) < 0.7, values, rng.integers(levels, size=rows))

    rain, soil = rng.integers(2, size=(2, rows))
    crop = blurred(rain + soil, 3)
    price = blurred(crop, 4)
    return pd.DataFrame(
        {"price": price, "rain": rain, "sales": blurred(price // 2, 2), "crop": crop, "soil": soil}
    )


def mixed_farm(rows=2000):
    rng = np.random.default_rng(0)
    soil, (rain, *noise) = rng.integers(3, size=rows), rng.normal(size=(4, rows))
    crop = rain + np.array([0, 1.5, -1])[soil] + noise[0]
    price = crop + 2 * noise[1]
    sales = np.where(price + 3 * noise[2] > 0, "high", "low")
    return pd.DataFrame(
        {
            "price": price,
            "rain": rain,
            "sales": sales,
            "crop": crop,
            "soil": np.array([*"abc"])[soil],
        }
    )


def renamed(frame, rng):
    """Rows and columns shuffled, and each category given another name, in another order."""
    changed = frame.iloc[rng.permutation(len(frame)), rng.permutation(frame.shape[1])].copy()
    for name in changed:
        if changed[name].nunique() <= 10:
            codes = pd.factorize(changed[name])[0]
            changed[name] = rng.permutation([*"klmnopqrst"])[codes]
    return changed


@pytest.mark.parametrize("make", [categorical_farm, mixed_farm])
@pytest.mark.parametrize("method", CAUSAL)
def test_every_search_finds_the_graph(method, make):
    result = andrey.fit(make(), method=method)
    assert result.structure.skeleton() == SKELETON
    assert result.structure.v_structures() == {("rain", "crop", "soil")}
    assert any("categorical" in note for note in result.metadata["notes"])


@pytest.mark.parametrize("method", [*CAUSAL, "hc", "chow_liu"])
def test_names_and_order_of_categories_do_not_matter(method):
    rng = np.random.default_rng(0)
    for seed in range(4):
        frame = load_dataset("child", n=400, seed=seed, categorical=True).data.iloc[:, :10]
        if seed % 2:
            frame = frame.assign(size=frame.iloc[:, 0].cat.codes + rng.normal(size=400))
        assert (
            andrey.fit(renamed(frame, rng), method=method).structure
            == andrey.fit(frame, method=method).structure
        )


@pytest.mark.parametrize(
    ("params", "peer"),
    [
        ({"score_func": "bic", "lambda_value": 1}, structure_score.BIC),
        ({"score_func": "k2"}, structure_score.K2),
        ({"score_func": "bdeu"}, structure_score.BDeu),
        (
            {"score_func": "bdeu", "equivalent_sample_size": 1},
            lambda f: structure_score.BDeu(f, equivalent_sample_size=1),
        ),
    ],
)
def test_scores_equal_pgmpys(params, peer):
    for name in ("asia", "child"):
        dataset = load_dataset(name, n=20_000, categorical=True)
        expected = peer(dataset.data).score(DAG([(a, b) for a, _, b in dataset.truth.edges()]))
        assert andrey.graph_score(dataset.truth, dataset.data, **params) == pytest.approx(
            -2 * expected
        )


@pytest.mark.parametrize("params", [{"score_func": name} for name in ("bic", "bdeu", "k2")])
def test_exact_search_agrees_with_trying_every_dag(params):
    frame = categorical_farm(150).iloc[:, :4]
    costs = [
        andrey.graph_score(plain.as_graph(g, frame.columns), frame, **params)
        for g in plain.all_dags(4)
    ]
    assert andrey.exact_search(frame, **params).metadata["score"] == pytest.approx(min(costs))


@pytest.mark.parametrize(
    ("make", "name"), [(categorical_farm, "bic"), (categorical_farm, "bdeu"), (mixed_farm, "bic")]
)
def test_equivalent_dags_score_alike(make, name):
    frame = make(300)
    members = plain.equivalent_dags(plain.random_dag(np.random.default_rng(3), 5, 0.7))
    costs = [
        andrey.graph_score(plain.as_graph(g, frame.columns), frame, score_func=name)
        for g in members
    ]
    assert len(costs) > 1
    assert np.ptp(costs) < 1e-4


@pytest.mark.parametrize("method", [m.name for m in METHODS.values() if "score_func" in m.options])
def test_k2_is_refused_by_searches_for_a_class(method):
    if METHODS[method].kind == "dag":
        assert andrey.fit(categorical_farm(), method=method, score_func="k2").structure.edges()
    else:
        with pytest.raises(InputError, match="K2 scores equivalent DAGs differently"):
            andrey.fit(categorical_farm(), method=method, score_func="k2")


def test_the_default_on_alarm():
    datasets = [load_dataset("alarm", n=10_000, seed=seed, categorical=True) for seed in range(5)]
    assert (
        np.median([andrey.metrics.score(andrey.fit(d.table), d.truth)["shd"] for d in datasets])
        <= 4
    )


def test_thousands_of_levels_are_no_burden():
    rng = np.random.default_rng(0)
    frame = categorical_farm(10_000)
    frame = frame.assign(
        **{name: [f"k{v}" for v in rng.integers(5000, size=10_000)] for name in "uvw"}
    )
    assert andrey.fit(frame).structure.skeleton() == SKELETON
    assert andrey.fit(frame.assign(noise=rng.normal(size=10_000))).structure.skeleton() >= SKELETON
    assert andrey.pc(frame, indep_test="gsq").structure.defect is None
    crowded = GraphStructure.from_edges([(name, "-->", "u") for name in frame if name != "u"])
    assert np.isfinite(andrey.graph_score(crowded, frame, score_func="bdeu"))
    with pytest.raises(InputError, match="cells, past"):
        andrey.fit_parameters(crowded, frame)


def test_the_rule_for_codes_and_its_overrides():
    rng = np.random.default_rng(0)
    frame = plain.farm().assign(
        ten=rng.integers(10, size=600),
        eleven=rng.integers(11, size=600),
        flag=rng.random(600) < 0.5,
    )

    def categorical(**params):
        return andrey.fit(frame, **params).metadata["categorical"]

    assert categorical() == ["ten", "flag"]
    assert categorical(categorical=["eleven"], continuous=["ten", "flag"]) == ["eleven"]
    assert categorical(exclude=["flag"], method="pc", indep_test="fisherz") == []
    assert andrey.fit(frame, columns=["crop", "rain"]).structure.labels == ("crop", "rain")
    assert np.array_equal(select(as_table(frame), continuous="flag").values[:, -1], frame.flag)
    for params, reason in [
        ({"exclude": ["rian"]}, "did you mean 'rain'"),
        ({"categorical": ["ten"], "continuous": ["ten"]}, "cannot be both"),
        ({"columns": ["rain"]}, "this has 1"),
        ({"score_func": "bdeu"}, "'price' is continuous"),
        ({"equivalent_sample_size": 3}, "setting of the score 'bdeu'"),
        ({"method": "pc", "indep_test": "fisherz"}, "'flag' is categorical"),
        ({"method": "direct_lingam"}, "'flag' is categorical"),
    ]:
        with pytest.raises(InputError, match=reason):
            categorical(**params)


@pytest.mark.parametrize(
    "spell",
    [
        lambda v: f"{v:.2f}".replace(".", ","),
        lambda v: f"${v:.1f}",
        lambda v: "n.a." if v > 0.99 else str(v),
    ],
)
def test_numbers_written_as_text_never_become_categories(spell):
    frame = plain.farm()
    result = andrey.fit(frame.assign(rain=frame.rain.map(spell)))
    assert result.metadata["categorical"] == []
    assert result.structure == andrey.fit(frame).structure


def test_a_gap_in_a_category_is_named_and_is_no_level():
    for frame in (categorical_farm().astype(str) + "x", mixed_farm()):
        whole = andrey.fit(frame)
        frame.loc[4, "soil"] = None
        result = andrey.fit(frame)
        assert result.metadata["missing"]["cells"] == {"soil": 1}
        assert result.structure == whole.structure


def test_the_command_line_chooses_columns(run, tmp_path):
    mixed_farm().rename(columns={"sales": "a, b"}).to_csv(tmp_path / "farm.csv", index=False)
    done = run("fit", "farm.csv", "--exclude", 'price,"a, b"')
    assert "soil --> crop" in done.stdout
    assert "3 variables" in done.stdout
    assert "Taken as categorical: 'soil'" in done.stderr


def test_a_text_column_needs_no_option(inputs):
    text = andrey.fit(read_table(inputs / "text_column.csv"))
    assert (set(text.structure.edges()), text.metadata["categorical"]) == (
        plain.FARM_EDGES,
        ["zone"],
    )


def test_the_public_mixed_tables_fit_with_no_options(shared):
    cars = andrey.fit(read_table(shared / "data/tables/auto-mpg.data.mixed.max.3.categories.txt"))
    assert frozenset(("weight", "mpg")) in cars.structure.skeleton()
    shells = andrey.fit(read_table(shared / "data/tables/abalone.mixed.maximum.3.txt"))
    assert shells.metadata["categorical"] == ["Sex"]


def heaviest_tree(names, weight):
    pairs = [(a, b, weight(a, b)) for a in names for b in names if a < b]
    complete = nx.Graph()
    complete.add_weighted_edges_from(pairs)
    return set(map(frozenset, nx.maximum_spanning_tree(complete).edges))


def test_chow_liu_is_the_heaviest_tree_from_any_root():
    categories, numbers = load_dataset("child", categorical=True).data, load_dataset("sachs").data
    for frame, weight in [
        (categories, lambda a, b: mutual_info_score(categories[a], categories[b])),
        (numbers, lambda a, b: abs(numbers[a].corr(numbers[b]))),
    ]:
        expected = heaviest_tree(frame.columns, weight)
        for root in frame.columns[:5]:
            tree = andrey.chow_liu(frame, root=root).structure
            assert tree.skeleton() == expected
            assert sorted(b for _, _, b in tree.edges()) == sorted(set(frame) - {root})


def test_tan_and_naive_bayes():
    frame = load_dataset("child", categorical=True).data
    features = [name for name in frame if name != "Disease"]
    star = {("Disease", "-->", name) for name in features}
    assert set(andrey.naive_bayes(frame, class_node="Disease").structure.edges()) == star
    groups = [group for _, group in frame.groupby("Disease", observed=True)]
    tree = heaviest_tree(
        features, lambda a, b: sum(len(g) * mutual_info_score(g[a], g[b]) for g in groups)
    )
    found = set(andrey.tan(frame, class_node="Disease").structure.edges())
    assert star <= found
    assert {frozenset((a, b)) for a, _, b in found - star} == tree
    with pytest.raises(InputError, match="class_node"):
        andrey.tan(frame)
    with pytest.raises(InputError, match="'rain' is continuous"):
        andrey.naive_bayes(plain.farm(), class_node="rain")
