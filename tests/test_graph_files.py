import csv
import io
import json

import networkx as nx
import numpy as np
import pandas as pd
import plain
import pytest
from causallearn.search.ConstraintBased.PC import pc as peer_pc
from causallearn.utils.TXT2GeneralGraph import txt2generalgraph
from hypothesis import given, settings
from hypothesis import strategies as st

import andrey
from andrey import GraphStructure, InputError
from andrey.graphs.formats import WRITERS, Content, parse

READABLE = ["json", "edges", "adjacency", "tetrad", "graphml", "dagitty"]
ODD = ["<b>a&b</b>", '"x" -> y', "=1+1", "a;b,c", " pad ", "'s", "a --> b", "50%20", "größe\\n"]
KINDS = ["dag", "cpdag", "pdag", "mag", "pag"]


def random_graph(seed, kind, names):
    dag = plain.as_graph(plain.random_dag(np.random.default_rng(seed), len(names) + 2, 0.35))
    if kind in ("mag", "pag"):
        graph = getattr(dag, f"to_{kind}")(hidden=dag.labels[:2])
    else:
        graph = GraphStructure.from_numpy(dag.to_numpy()[2:, 2:])
        graph = graph.to_cpdag() if kind == "cpdag" else graph
    return GraphStructure.from_numpy(graph.to_numpy(), kind=kind, labels=names)


def written(graph, form):
    return WRITERS[form](Content(graph))


@pytest.mark.parametrize("form", READABLE)
@pytest.mark.parametrize("kind", KINDS)
def test_odd_names_lone_nodes_and_the_kind_survive_a_file(tmp_path, form, kind):
    for seed in range(5):
        graph = random_graph(seed, kind, ODD)
        graph.save(tmp_path / "g", format=form)
        assert andrey.load(tmp_path / "g").structure == graph


NAMES = st.one_of(
    st.text(st.sampled_from("ab1 '\"=-;,%20.:\n\t{>()[]\\"), min_size=1, max_size=4),
    st.text(st.characters(exclude_categories=["Cs", "Cc"]), min_size=1, max_size=3),
    st.sampled_from(
        [
            "source",
            "target",
            "mark",
            "pag",
            "0",
            "1",
            "Graph Nodes:",
            "Kind:",
            "dd",
            "node",
            "graph",
            "kind",
        ]
    ),
)


@settings(max_examples=300)
@given(
    st.lists(NAMES, min_size=1, max_size=4, unique=True), st.integers(0, 30), st.sampled_from(KINDS)
)
def test_any_names_survive(names, seed, kind):
    graph = random_graph(seed, kind, names)
    for form in READABLE:
        is_unfit = any(name[-1] == "\\" or {"\n", "\t"} & set(name) for name in names)
        if not (form == "dagitty" and is_unfit):
            assert parse(written(graph, form)).graph == graph, form


@pytest.mark.parametrize("form", ["edges", "adjacency"])
def test_no_name_is_a_formula(form):
    graph = random_graph(0, "dag", ["=1+1", "+a", "-b", "@c", "\t=d"])
    cells = {cell for row in csv.reader(io.StringIO(written(graph, form))) for cell in row}
    assert "'=1+1" in cells
    assert {cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))} <= {"-->"}


@pytest.mark.parametrize("name", ["g.json", "g.csv"])
def test_weights_survive(tmp_path, name):
    graph = GraphStructure.from_edges([("b", "<--", "a")])
    andrey.StructureOutput(graph, np.array([[0, 0], [-0.1 / 3, 0]]), {}).save(tmp_path / name)
    assert andrey.load(tmp_path / name).edge_weights() == {("a", "b"): -0.1 / 3}


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffSource;Target\r\n rain ; crop \r\n;\r\ncrop;price\r\n",
        "sep=;\nsource;;target\nrain;;crop\ncrop;;price\n",
        '"","from","to"\n"1","rain","crop"\n"2","crop","price"\n',
        "\n,,\n,source,target\n,rain,crop\n,crop,price",
        "target\tmark\tsource\ncrop\t'-->\train\ncrop\t<-\tprice\n",
        ";rain;crop;price\nprice;0;0;0\nrain;;0,5;\ncrop;0;0;-2\n",
        "rain,crop,price\nFALSE,TRUE,FALSE\nFALSE,FALSE,TRUE\nFALSE,FALSE,FALSE\n",
        "rain,crop,price\nrain,0,1,0\ncrop,0,0,1\nprice,0,0,0\n",
        "marks,rain,crop,price\nrain,0,1,0\ncrop,2,0,1\nprice,0,2,0\n",
        "Graph Nodes:\r\nrain,crop,price\r\n\r\nGraph Edges:\r\n1. rain --> crop dd nl\r\n"
        "2. price <-- crop [no edge]:0.1;[price <-- crop]:0.9;\r\n"
        "\r\nGraph Attributes:\r\nBIC: 1\r\n",
    ],
)
def test_files_as_other_programs_save_them(tmp_path, text):
    (tmp_path / "g.txt").write_bytes(text.encode())
    chain = GraphStructure.from_edges([("rain", "-->", "crop"), ("crop", "-->", "price")])
    assert andrey.load(tmp_path / "g.txt").structure == chain


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "no graph"),
        ("source,target\na,b,c\n", "Line 2"),
        ("source,target,mark\na,b,#NAME?\n", "Line 2: the mark"),
        ("source,target,mark\na,,-->\n", "no target"),
        (",a,b\na,0,1\nb,2,0\n", "write 'marks'"),
        (",a,b\na,0,1\nc,0,0\n", "'b' and 'c' differ"),
        (",a,b\na,0,nan\nb,0,0\n", "'nan' is not a number"),
        (",a,b,c\na,0,1,0\nb,0,0,1\n", "square"),
        ("Graph Nodes:\na;b\n", "Graph Edges"),
        ("Graph Nodes:\na;b\nGraph Edges:\n1. a --> c\n", "Line 4"),
        ('{"format_version": 1, "kind": "dag", "nodes": ["\\ud800"], "edges": []}', "not Unicode"),
    ],
)
def test_a_broken_file_is_explained(text, reason):
    with pytest.raises(InputError, match=reason):
        parse(text)


def test_a_slip_of_spelling_is_noted(caplog):
    assert parse("source,target\na,Erk\nERK,b\n").graph.labels == ("a", "Erk", "ERK", "b")
    assert "'Erk' and 'ERK' are spelt differently" in caplog.text


def reads_or_refuses(text):
    try:
        content = parse(text)
    except InputError as error:
        return bool(str(error))
    result = andrey.result.from_content(content)
    return bool(str(result)) and parse(result.to_json()).graph == content.graph


SCRAPS = st.one_of(
    st.sampled_from(
        [*"\",;\n\x00{}[]:'", "-->", "o-o", " ", "0", "1", "-1", "3", "1e999", "pag", "=", "<", "/"]
    ),
    st.text(max_size=3),
)


@pytest.mark.parametrize("form", READABLE)
@settings(max_examples=250)
@given(st.data())
def test_a_damaged_file_gives_a_graph_or_a_reason(form, data):
    text = written(random_graph(3, data.draw(st.sampled_from(KINDS)), "abcd"), form)
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(text)))
        text = text[:start] + data.draw(SCRAPS) + text[start + data.draw(st.integers(0, 12)) :]
    assert reads_or_refuses(text)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.just(10**400) | st.floats() | NAMES,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=5,
)


@settings(max_examples=300)
@given(st.data(), VALUES)
def test_any_value_anywhere_in_json_gives_a_graph_or_a_reason(data, value):
    edge = {"source": "a", "target": "b", "mark": "-->", "weight": 1}
    metadata = {"algorithm": "pc", "params": {}, "notes": [], "reversible": [], "stability": {}}
    document = {
        "format_version": 1,
        "kind": "dag",
        "nodes": ["a", "b"],
        "edges": [edge],
        "metadata": metadata,
    }
    part = data.draw(st.sampled_from([document, edge, metadata]))
    part[data.draw(st.sampled_from(sorted(part)))] = value
    assert reads_or_refuses(json.dumps(document))


@pytest.mark.parametrize("kind", KINDS)
def test_networkx_reads_the_graphml(tmp_path, kind):
    graph = random_graph(1, kind, ODD)
    graph.save(tmp_path / "g.graphml")
    assert GraphStructure.from_networkx(nx.read_graphml(tmp_path / "g.graphml")) == graph


def test_pandas_and_networkx_read_the_matrix_from_row_to_column(tmp_path):
    graph = random_graph(2, "cpdag", "abcdefg")
    graph.save(tmp_path / "g.adjacency.csv")
    frame = pd.read_csv(tmp_path / "g.adjacency.csv", index_col=0)
    assert GraphStructure.from_networkx(nx.from_pandas_adjacency(frame, nx.DiGraph)) == graph


@pytest.mark.parametrize("seed", range(8))
def test_causal_learn_reads_ours_and_we_read_its(tmp_path, seed):
    graph = random_graph(seed, "pag", [f"column {k}" for k in range(7)])
    peer = graph.to_causal_learn()
    assert GraphStructure.from_causal_learn(peer, kind="pag") == graph
    assert parse(str(peer)).graph.structure_hash == graph.structure_hash
    graph.save(tmp_path / "g.tetrad.txt")
    assert np.array_equal(txt2generalgraph(tmp_path / "g.tetrad.txt").graph, peer.graph)


def test_a_causal_learn_search_converts():
    farm = plain.farm()
    found = peer_pc(farm.to_numpy(), 0.01, show_progress=False)
    for wrapped in (found, {"G": found.G}, (found.G, [])):
        graph = GraphStructure.from_causal_learn(wrapped, labels=farm.columns)
        assert ("rain", "-->", "crop") in graph.edges()


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_dagitty(tmp_path):
    from pgmpy.base import DAG

    graph = random_graph(1, "dag", ["<b>a&b</b>", "=1+1", "blood pressure", "d", "e.1"])
    graph.save(tmp_path / "g.dagitty")
    peer = DAG.from_dagitty(filename=tmp_path / "g.dagitty")
    assert GraphStructure.from_networkx(peer) == graph
    edges = [('"x" -> y', "o->", "b"), ("b", "<->", "c"), ("d", "o-o", "e")]
    lines = written(GraphStructure.from_edges(edges, kind="pag"), "dagitty").splitlines()
    assert (lines[0], lines[6:]) == ("pag {", [r'"\"x\" -> y" @-> b', "b <-> c", "d @-@ e", "}"])


@pytest.mark.parametrize(
    ("form", "name"), [("graphml", "a\x1b"), ("dagitty", "a\\"), ("tetrad", "")]
)
def test_a_name_that_a_format_cannot_hold_is_refused(form, name):
    with pytest.raises(InputError, match="cannot hold"):
        written(GraphStructure.from_edges([(name, "-->", "b")]), form)
