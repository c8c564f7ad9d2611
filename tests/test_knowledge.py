from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest
from plain import equivalent_dags, random_dag
from plain_effects import exact_table, frame, random_weights, total_effects

import andrey
from andrey import InputError, Knowledge
from andrey.knowledge import FORBIDDEN, FREE, REQUIRED
from andrey.methods.registry import METHODS


def test_rules_follow_tiers_and_edges():
    known = Knowledge(tiers=[["a"], ["b"]], required=[("c", "b")], forbidden=[("a", "c")])
    assert known.rules(["a", "b", "c"]).tolist() == [
        [FREE, FREE, FORBIDDEN],
        [FORBIDDEN, FREE, FORBIDDEN],
        [FREE, REQUIRED, FREE],
    ]


@pytest.mark.parametrize(
    ("keywords", "reason"),
    [
        ({"tiers": [["a"], ["b", "a"]]}, "two tiers"),
        ({"tiers": ["ab", "c"]}, "must look like"),
        ({"required": ("ab", "cd")}, "must look like"),
        ({"required": [("a", "a")]}, "two columns"),
        ({"forbidden": [("a", "b", "c")]}, "two columns"),
        ({"required": [("a", "b")], "forbidden": [("a", "b")]}, "both required and forbidden"),
        ({"required": [("a", "b"), ("b", "c"), ("c", "a")]}, "cycle"),
        ({"tiers": [["a"], ["b"]], "required": [("b", "a")]}, "earlier tier"),
        ({"tiers": [["a"], ["b"]], "required": [("b", "c"), ("c", "a")]}, "earlier tier"),
        ({"first": ["a"], "required": [("b", "a")]}, "earlier tier"),
        ({"last": ["a"], "tiers": [["c"], ["d"]], "required": [("a", "b")]}, "earlier tier"),
        ({"tiers": [["a"], "*"], "required": [("b", "a")]}, "earlier tier"),
        ({"first": ["a"], "last": ["a"]}, "both first and last"),
        ({"first": ["b"], "tiers": [["a"], ["b"]]}, "its tier does not"),
        ({"first": [["a"]]}, "must look like"),
        ({"tiers": [["*"], ["a"], ["*"]]}, "two tiers"),
        ({"tiers": [["a", "b"]]}, r"write first=\['a', 'b'\]"),
        ({"tiers": [[], ["*"]]}, "lone tier"),
    ],
)
def test_contradictions_and_wrong_shapes_are_errors(keywords, reason):
    with pytest.raises(InputError, match=reason):
        Knowledge(**keywords)


def test_an_unknown_name_suggests_the_nearest():
    with pytest.raises(InputError, match=r"'rian' \(did you mean 'rain'"):
        Knowledge(tiers=[["rian"], ["crop"]]).rules(["rain", "crop"])


def test_the_file_form(tmp_path):
    path = tmp_path / "known.toml"
    path.write_bytes(b'\xef\xbb\xbftiers = [["a"], ["b"]]\r\nforbidden = [["a", "b"]]\r\n')
    assert Knowledge.read(path) == Knowledge(tiers=[["a"], ["b"]], forbidden=[("a", "b")])
    for text, reason in [("tier = []", "the keys are"), ("[", "not a TOML"), ("tiers = 3", "like")]:
        path.write_text(text)
        with pytest.raises(InputError, match=reason):
            Knowledge.read(path)


def barred(known, columns="abcd"):
    return {columns[a] + columns[b] for a, b in np.argwhere(known.rules(columns) == FORBIDDEN)}


def test_first_last_and_the_wildcard(tmp_path):
    tiers = barred(Knowledge(tiers=[["a", "b"], ["c"], ["d"]]))
    assert barred(Knowledge(first=["a", "b"], last="d")) == tiers
    assert barred(Knowledge(tiers=[["a", "b"], ["*"], ["d"]])) == tiers
    # Beside tiers, `first` precedes even the columns that are in none.
    assert barred(Knowledge(first="a", tiers=[["b"], ["c"]])) == {"ba", "ca", "da", "cb"}
    path = tmp_path / "known.toml"
    for text in ('first = ["a", "b"]\nlast = ["d"]', 'tiers = [["a", "b"], "*", ["d"]]'):
        path.write_text(text)
        assert barred(Knowledge.read(path)) == tiers


def test_a_lone_tier_of_tetrads_is_valid_if_it_keeps_its_members_apart(tmp_path):
    path = tmp_path / "known.txt"
    path.write_text("/knowledge\naddtemporal\n1* a b\n2\n")
    assert barred(Knowledge.read(path)) == {"ab", "ba"}
    path.write_text("/knowledge\naddtemporal\n1 a b\n")
    with pytest.raises(InputError, match="lone tier"):
        Knowledge.read(path)


@pytest.fixture
def chain():
    """x0 --> x1 --> x2 --> x3."""
    noise = np.random.default_rng(0).uniform(-1, 1, (800, 4))
    return frame(noise @ total_effects(np.diag([0.9] * 3, 1)))


CHAIN = {("x0", "-->", "x1"), ("x1", "-->", "x2"), ("x2", "-->", "x3")}
SEARCHES = [name for name, m in METHODS.items() if m.takes_knowledge and not m.needs_time]


def test_a_stored_result_with_a_lone_tier_still_serves(chain, tmp_path):
    result = andrey.fit(chain, knowledge=Knowledge())
    result.metadata["params"]["knowledge"]["tiers"] = [["x0"]]
    result.save(tmp_path / "old.json")
    loaded = andrey.load(tmp_path / "old.json")
    assert not andrey.check(loaded, chain).contradictions
    assert "x0" in andrey.draw(loaded).positions


def test_first_is_a_keyword_and_an_option(chain, run, tmp_path):
    result = andrey.pc(chain, first="x0")
    assert set(result.structure.edges()) == CHAIN
    assert andrey.bootstrap(result, chain, resamples=4).frequency("x0", "x1", "-->") == 1
    chain.to_csv(tmp_path / "t.csv", index=False)
    assert "x2 --> x3" in run("fit", "t.csv", "--first", "x0", "--last", "x3").stdout
    assert run("check", "t.csv", "--first", "x0").returncode == 0
    assert "did you mean" in run("check", "t.csv", "--last", "x33").stderr


def test_knowledge_may_name_an_excluded_column_but_no_misspelt_one(chain):
    known = Knowledge(tiers=[["x0"], ["x3"]], required=[("x2", "x3")], forbidden=[("x1", "x0")])
    for choice in ({"exclude": ["x3"]}, {"columns": ["x0", "x1", "x2"]}):
        result = andrey.fit(chain, knowledge=known, **choice)
        assert set(result.structure.edges()) == CHAIN - {("x2", "-->", "x3")}
        assert not andrey.check(result, chain, knowledge=known).contradictions
        with pytest.raises(InputError, match="'x33'"):
            andrey.fit(chain, last=["x33"], **choice)


@pytest.mark.parametrize("method", SEARCHES)
@pytest.mark.parametrize("seed", range(12))
def test_no_path_leads_from_a_later_tier_to_an_earlier_even_against_the_data(method, seed):
    rng = np.random.default_rng(seed)
    weights = random_weights(random_dag(rng, 9, 0.35), rng)
    data = frame(rng.uniform(-1, 1, (500, 9)) @ total_effects(weights))
    deepest_first = data.columns[np.argsort(-np.count_nonzero(total_effects(weights), axis=0))]
    tiers = [deepest_first[:2], deepest_first[4:5], deepest_first[-2:]]
    keywords = {"collider_rule": "sepsets"} if method == "pc" and seed % 2 else {}
    graph = andrey.fit(data, method=method, knowledge=Knowledge(tiers=tiers), **keywords).structure
    assert graph.defect is None
    member = graph.to_dag() if graph.kind != "pag" else graph
    arrows = nx.DiGraph([(a, b) for a, mark, b in member.edges() if mark == "-->"])
    arrows.add_nodes_from(data.columns)
    for k, tier in enumerate(tiers):
        earlier = {name for before in tiers[:k] for name in before}
        assert not any(earlier & nx.descendants(arrows, name) for name in tier)


@pytest.mark.parametrize("seed", range(25))
def test_the_arrows_are_those_of_every_equivalent_dag_that_follows_the_tiers(seed):
    rng = np.random.default_rng(seed)
    arrows = random_dag(rng, 6, 0.35)
    order = list(nx.topological_sort(nx.DiGraph(arrows)))
    ranked = [order[k] for k in sorted(rng.choice(6, 3, replace=False))]
    data = exact_table(random_weights(arrows, rng), rng, 2000)
    known = Knowledge(tiers=[[f"x{v}"] for v in ranked])

    def follows_tiers(dag):
        paths = nx.DiGraph(dag)
        return not any(nx.has_path(paths, late, early) for early, late in combinations(ranked, 2))

    for method in (andrey.auto, andrey.xges, andrey.pc):
        graph = method(data, knowledge=known).structure
        members = list(filter(follows_tiers, equivalent_dags(graph.to_dag().to_numpy() == 1)))
        always, ever = np.all(members, axis=0), np.any(members, axis=0)
        assert (graph.to_numpy() == ever + 2 * always.T).all()


def test_exact_search_finds_the_best_order_that_follows_the_tiers(chain):
    chain["x2"] += chain["x0"] ** 3 - chain["x3"]
    orders = [p for p in permutations(chain.columns) if p.index("x2") < p.index("x0")]
    fixed = (Knowledge(tiers=[[name] for name in order]) for order in orders)
    best = min(andrey.exact_search(chain, knowledge=known).metadata["score"] for known in fixed)
    found = andrey.exact_search(chain, knowledge=Knowledge(tiers=[["x2"], ["x0"]]))
    assert found.metadata["score"] == pytest.approx(best)


def test_a_pag_gets_an_arrowhead_where_a_tail_would_lead_to_an_earlier_tier(chain):
    graph = andrey.fci(chain, knowledge=Knowledge(tiers=[["x0"], ["x3"]])).structure
    assert ("x2", "o->", "x3") in graph.edges()
    assert [mark for _, mark, _ in graph.edges()].count("o-o") == 2
