import io
import math
from xml.etree import ElementTree

import numpy as np
import pydot
import pytest
from matplotlib.image import imread

import andrey
from andrey import GraphStructure, InputError

SVG = "{http://www.w3.org/2000/svg}"
ODD = ["<b>a&b</b>", '"x" -> y', "=1+1", "c:\\N\\", "&amp; &nope;", "]; evil ["]


def dag(text, **keywords):
    edges = [(a, "-->", b) for a, b in (edge.split(">") for edge in text.split())]
    return GraphStructure.from_edges(edges, **keywords)


def groups(picture, kind):
    """The SVG's nodes or edges, by their tooltips."""
    found = ElementTree.fromstring(picture.svg).iter(f"{SVG}g")
    return {g.findtext(f"{SVG}title"): g for g in found if g.get("class") == kind}


def texts(picture):
    return [text.text for text in ElementTree.fromstring(picture.svg).iter(f"{SVG}text")]


def centre(shape):
    if shape.tag == f"{SVG}ellipse":
        return float(shape.get("cx")), float(shape.get("cy"))
    if shape.tag == f"{SVG}text":
        return float(shape.get("x")), float(shape.get("y"))
    return np.mean([[*map(float, p.split(","))] for p in shape.get("points").split()], axis=0)


def test_every_mark_is_drawn_at_its_own_end():
    marks = ["-->", "---", "<->", "o->", "o-o", "o--", "<--", "<-o"]
    edges = [(f"a{k}", mark, f"b{k}") for k, mark in enumerate(marks)]
    graph = GraphStructure.from_edges(edges, kind="pag")
    picture = andrey.draw(graph)
    places = {name: centre(g.find(f"{SVG}text")) for name, g in groups(picture, "node").items()}
    seen = []
    for title, group in groups(picture, "edge").items():
        a, _, b = title.split()
        ends = {a: "--", b: "--"}
        for tag, symbols in (("polygon", "<>"), ("ellipse", "oo")):
            for shape in group.iter(SVG + tag):
                ends[min(ends, key=lambda n: math.dist(places[n], centre(shape)))] = symbols
        seen.append((a, f"{ends[a][0]}-{ends[b][1]}", b))
    assert GraphStructure.from_edges(seen, kind="pag") == graph


def test_names_and_titles_stay_text():
    graph = GraphStructure.from_edges([(a, "-->", "z") for a in ODD])
    picture = andrey.draw(graph, title="<i>&amp;</i> \\G", labels={"z": "two\nlines"})
    assert sorted(texts(picture)) == sorted([*ODD, "<i>&amp;</i> \\G", "two", "lines"])
    assert set(groups(picture, "node")) == {*ODD, "z"}


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_pydot_reads_the_dot():
    graph = GraphStructure.from_edges([(a, "o->", "z") for a in ODD], kind="pag")
    text = andrey.draw(graph, tiers=[ODD, ["z"]]).render("dot").decode()
    [parsed] = pydot.graph_from_dot_data(text)
    sources = [edge.get_source()[1:-1] for edge in parsed.get_edges()]
    assert [name.replace('\\"', '"').replace("\\\\", "\\") for name in sources] == ODD
    ends = {(edge.get("arrowtail"), edge.get("arrowhead")) for edge in parsed.get_edges()}
    assert ends == {('"odot"', '"normal"')}


def test_files_follow_their_ending(tmp_path):
    andrey.draw(dag("a>b"), tmp_path / "g.PNG", colors={"a": "red"})
    pixels = imread(io.BytesIO((tmp_path / "g.PNG").read_bytes()))[..., :3]
    assert (pixels == (1, 0, 0)).all(axis=2).any()
    dag("a>b").save(tmp_path / "g.pdf")
    assert (tmp_path / "g.pdf").read_bytes().startswith(b"%PDF")


def test_positions_are_kept_whatever_their_unit():
    graph = dag("a>b b>c a>d")
    first = andrey.draw(graph)
    assert andrey.draw(dag("c>a d>b"), positions=first).positions == first.positions
    for given in ({"a": (0, 0), "b": (1, 0), "c": (1, 1), "d": (5, 5)}, {"a": (0, 0), "b": (1, 0)}):
        found = andrey.draw(graph, positions=given).positions
        assert np.subtract(found["b"], found["a"]) == pytest.approx((110, 0), abs=0.1)


def test_tiers_are_rows_in_order_even_against_the_arrows():
    graph = dag("c>a b>c", labels="abcd")
    result = andrey.StructureOutput(
        graph, None, {"params": {"knowledge": {"tiers": [["a", "d"], ["b", "c"]]}}}
    )
    height = {name: y for name, (_, y) in andrey.draw(result).positions.items()}
    assert height["a"] == height["d"] > height["b"] == height["c"]


def test_width_follows_the_size_of_the_weight():
    weights = np.array([[0, 0.2, 0], [0, 0, -2], [0, 0, 0]])
    picture = andrey.draw(andrey.StructureOutput(dag("a>b b>c"), weights, {}), width="weight")
    edges = groups(picture, "edge")
    weak, strong = (edges[t].find(f"{SVG}path") for t in ("a --> b (0.2)", "b --> c (-2)"))
    assert float(strong.get("stroke-width")) > 3 * float(weak.get("stroke-width"))


def test_a_neighbourhood_shows_where_it_was_cut():
    scene = andrey.draw(dag("a>b b>c c>d d>e f>b"), around="a", radius=2).scene
    assert {n: node.is_dashed for n, node in scene.nodes.items()} == {
        "a": 0,
        "b": 0,
        "c": 1,
        "f": 0,
    }
    assert len(scene.lines) == 3


def test_errors_against_the_truth_look_different():
    picture = andrey.draw(dag("a>b c>b a>d"), truth=dag("a>b b>c c>d"))
    edges = groups(picture, "edge")
    assert set(edges) == {"a --> b", "c --> b (reversed)", "a --> d (extra)", "c --> d (missing)"}
    assert len({group.find(f"{SVG}path").get("stroke") for group in edges.values()}) == 4


def test_a_large_graph_is_compact_and_no_nodes_overlap():
    graph = andrey.data.simulate("linear_gauss_er", d=400, n=10, seed=0).truth
    points = np.array([*andrey.draw(graph).positions.values()])
    assert np.ptp(points, axis=0).max() < 2 * np.ptp(points, axis=0).min()
    assert (abs(points[:, None] - points) < (40, 26)).all(axis=2).sum() == 400


def test_notebooks_show_all_but_huge_graphs():
    assert "a --&gt; b" in andrey.StructureOutput(dag("a>b"), None, {})._repr_svg_()
    assert dag("")._repr_svg_().startswith("<svg")
    huge = dag("", labels=range(2001))
    assert huge._repr_svg_() is None
    with pytest.raises(InputError, match="around="):
        andrey.draw(huge).render("svg")


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"labels": ["A", "B"]}, "must be a dict"),
        ({"labels": {"z": "Z"}}, "no node 'z'"),
        ({"colors": {"a": '"] evil'}}, "no colour"),
        ({"colors": {("a", "z"): "red"}}, "not the pair of an edge"),
        ({"positions": {"a": (0, math.nan)}}, "two numbers"),
        ({"positions": {"z": (0, 0)}}, "none is a node"),
        ({"tiers": ["a", "b"]}, "must look like"),
        ({"tiers": [["a"]], "layout": "springs"}, "Tiers need"),
        ({"width": {("a", "b"): "wide"}}, "must be a number"),
        ({"around": 3}, "no node 3"),
        ({"out": "g.json"}, "formats are"),
    ],
)
def test_bad_options_are_explained(options, reason):
    with pytest.raises(InputError, match=reason):
        andrey.draw(dag("a>b"), **options)
