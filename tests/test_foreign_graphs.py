"""The graph files of dagitty, Graphviz, Tetrad, R and other packages."""

import io
import json
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import plain
import pytest
from causallearn.utils.GraphUtils import GraphUtils
from hypothesis import given, settings
from hypothesis import strategies as st
from test_graph_files import KINDS, ODD, READABLE, random_graph, written

import andrey
from andrey import GraphStructure, InputError
from andrey.graphs.formats import parse
from andrey.graphs.roles import measured_part


def edges_of(text, suffix="", convention=None):
    """Each edge as a line of text, with the ends of a symmetric one in alphabetical order."""
    return {
        " ".join((b, mark, a) if mark in ("---", "<->", "o-o") and b < a else (a, mark, b))
        for a, mark, b in parse(text, suffix, convention).graph.edges()
    }


def load(tmp_path, text, **options):
    (tmp_path / "g.txt").write_text(text)
    return andrey.load(tmp_path / "g.txt", **options)


CHAIN = {"rain --> crop", "crop --> price"}
GRAPHML = '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">%s</graphml>'
CHAINS = {
    "dagitty's site": 'dag {\nbb="0,0,1,1"\nrain [exposure,pos="-0.5,1.2"]\nrain -> crop '
    '[pos="1,2"]\ncrop -> price\n}\n',
    "dagitty by hand": "# mine\ndag farm{ price<-crop <- rain [beta=-.5e-3]; }",
    "dagitty's groups": 'DAG { graph [bb="0,0,1,1"] rain -> {crop} {"crop"} -> {price,} }',
    "dagitty in R": "library(dagitty)\ng <- dagitty('dag {\nrain -> crop -> price\n}')\nplot(g)",
    "dot": "/* mine */\nstrict digraph G {\n rankdir=LR; rain -> crop -> price // so\n}",
    "dot backwards": "digraph { edge [dir=back]; subgraph s { price -> crop } crop:n -> rain }",
    "dot numbered": "digraph { 0 [label=rain]; 1 [label=crop]; 2 [label=price]; 0 -> 1 -> 2 }",
    "dot with layout": "digraph { rain -> crop -> price; rain -> price [style=invis] }",
    "graphml by hand": '<graphml><graph edgedefault="directed"><edge source="rain" target="crop"/>'
    '<edge source="crop" target="price"/></graph></graphml>',
    "graphml numbered": GRAPHML
    % '<key id="v" for="node" attr.name="name" attr.type="string"/><graph edgedefault="directed">'
    '<node id="n0"><data key="v">rain</data></node><node id="n1"><data key="v">crop</data></node>'
    '<node id="n2"><data key="v">price</data></node><edge source="n0" target="n1"/>'
    '<edge source="n1" target="n2"/></graph>',
    "tetrad with blanks": "Graph Nodes:\nrain  crop\nprice\nGraph Edges:\nrain --> crop\n"
    "crop --> price",
    "tetrad bootstrap": "Graph Nodes:\nrain;crop;price\n\nGraph Edges:\n1. rain --> crop\n"
    "2. rain ... price [no edge]:0.9;[rain --> price]:0.1;\n3. crop --> price\n",
    "other headers": "Source Node,target_node\nrain,crop\ncrop,price",
    "headers of its own": "Driver,Driven\nrain,crop\ncrop,price",
    "no header": "rain\tcrop\ncrop\tprice",
    "no header, with zeros": "rain\tcrop\t1\ncrop\tprice\t1\nrain\tprice\t0\nprice\train\t0",
    "marks between": "Node 1,Interaction,Node 2\nrain,-->,crop\nprice,<--,crop",
    "plain arrows": "rain -> crop\ncrop -> price",
    "under a title": "Farm study, 2024\n\nfrom;to;weight\nrain;crop;NA\ncrop;price;\u22122",
    "under a padded title": "Farm study,\n,\nfrom,to\nrain,crop\ncrop,price",
    "matrix under a title": "Farm,,,\n,rain,crop,price\nrain,0,1,0\ncrop,0,0,1\nprice,0,0,0",
    "gephi": "Source,Target,Type,Id\nrain,crop,Directed,0\ncrop,price,Directed,1",
    "long form": "source,target,weight\nrain,crop,True\ncrop,rain,False\ncrop,price,True",
    "R's unnamed arcs": '"","V1","V2"\n"1","rain","crop"\n"2","crop","price"',
    "R's arcs with blanks": '"from" "to"\n"1" "rain" "crop"\n"2" "crop" "price"',
    "write.table": '"rain" "crop" "price"\n"rain" 0 1 0\n"crop" 0 0 1\n"price" 0 0 0\n',
    "write.table, numbered": '"rain" "crop" "price"\n"1" 0 1 0 \n"2" 0 0 1 \n"3" 0 0 0 \n',
    "write.table with tabs": "rain\tcrop\tprice\nrain\t0\t1\t0\ncrop\t0\t0\t1\nprice\t0\t0\t0",
    "printed by R": "      rain crop price\nrain  .    1    .\ncrop  .    .    1\nprice .  .  .",
    "pandas' index": ",rain,crop,price\n0,0,1,0\n1,0,0,1\n2,0,0,0",
}


@pytest.mark.parametrize("text", CHAINS.values(), ids=CHAINS)
def test_a_chain_as_others_write_it(text):
    assert edges_of(text) == CHAIN
    assert len(parse(text).graph.labels) == 3


@pytest.mark.parametrize(
    "text",
    [
        '"from","to"\n"a","b"\n"b","a"\n"b","c"\n"c","b"',
        "Source,Target,Type\na,b,Undirected\nc,b,Undirected",
        "digraph { a -> b -> a; b -> c [dir=none] }",
        "graph { a -- b -- c }",
        "pdag { a -- b -- c }",
        GRAPHML % '<graph edgedefault="undirected"><edge source="a" target="b"/>'
        '<edge source="b" target="c"/></graph>',
        GRAPHML % '<graph edgedefault="directed"><edge source="a" target="b" directed="false"/>'
        '<edge source="b" target="c"/><edge source="c" target="b"/></graph>',
    ],
)
def test_edges_without_a_direction(text):
    assert (edges_of(text), parse(text).graph.kind) == ({"a --- b", "b --- c"}, "cpdag")


@pytest.mark.parametrize("kind", KINDS)
def test_dot_gives_back_the_graph(tmp_path, kind):
    graph = random_graph(2, kind, ODD)
    graph.save(tmp_path / "g.dot")
    assert andrey.load(tmp_path / "g.dot").structure == graph


def test_a_picture_against_a_truth_gives_back_the_estimate(tmp_path):
    estimate, truth = (random_graph(seed, "dag", "012345") for seed in (1, 2))
    andrey.draw(estimate, tmp_path / "g.dot", truth=truth, labels={"0": "zero"}, title="a {")
    assert andrey.load(tmp_path / "g.dot").structure == estimate


def test_what_networkx_and_causal_learn_write():
    graph = random_graph(4, "cpdag", "abcdefg")
    arcs = nx.DiGraph(graph.to_networkx().edges)
    arcs.add_nodes_from(graph.labels)
    assert parse("\n".join(nx.generate_graphml(arcs))).graph == graph
    assert parse(nx.nx_pydot.to_pydot(arcs).to_string()).graph == graph
    pag = random_graph(4, "pag", "abcdefg")
    drawn = GraphUtils.to_pydot(pag.to_causal_learn(), labels=list(pag.labels))
    assert parse(drawn.to_string()).graph == pag


STUDY = """dag {
smoking [exposure] cancer [outcome] genes [latent] age [adjusted] clinic [selected]
genes -> {smoking cancer} age -> smoking -> cancer -> clinic
}"""


@pytest.mark.parametrize("ending", ["dagitty", "graphml", "dot", "json", "tetrad"])
def test_the_roles_of_nodes_survive(tmp_path, ending):
    roles = {"latent": ["genes"], "selected": ["clinic"]}
    if ending != "tetrad":
        roles |= {"exposure": ["smoking"], "outcome": ["cancer"], "adjusted": ["age"]}
    study = load(tmp_path, STUDY)
    study.save(tmp_path / f"again.{ending}")
    again = andrey.load(tmp_path / f"again.{ending}")
    assert (again.structure, again.metadata["node_roles"]) == (study.structure, roles)


def test_nodes_that_are_called_as_columns_might_be():
    assert edges_of("exposure,outcome\nage,exposure") == {
        "exposure --> outcome",
        "age --> exposure",
    }
    assert edges_of("exposure,outcome,age\n0,1,0\n0,0,0\n0,0,0") == {"exposure --> outcome"}
    assert edges_of("age,cause\ncause,effect") == {"age --> cause", "cause --> effect"}


def test_tetrads_brackets():
    content = parse("Graph Nodes:\n(u);[s];(kg);a\nGraph Edges:\n1. u --> a\n2. (kg) --> s")
    assert content.graph.labels == ("u", "s", "(kg)", "a")
    assert content.metadata == {"node_roles": {"latent": ["u"], "selected": ["s"]}}


def test_dagittys_reserved_words_are_written_as_labels():
    graph = GraphStructure.from_edges([("node", "-->", "graph"), ("node_", "-->", "graph")])
    text = written(graph, "dagitty")
    assert 'node__ [label="node"]\ngraph_ [label="graph"]' in text
    assert parse(text).graph == graph
    assert edges_of("dag { graph [outcome] node -> graph }") == {"node --> graph"}


def test_two_arrowheads_in_a_dagitty_dag():
    assert edges_of("dag { a <-> b -> c }") == {"a <-> b", "b --> c"}
    bow = "dag { U1 -> x -> y x <-> y }"
    assert edges_of(bow) == {"U1 --> x", "x --> y", "U2 --> x", "U2 --> y"}
    assert parse(bow).metadata["node_roles"] == {"latent": ["U2"]}


@settings(max_examples=40)
@given(st.integers(0, 999), st.integers(0, 2), st.integers(0, 2))
def test_the_measured_part_keeps_the_independences(seed, latent, selected):
    dag = random_graph(seed, "dag", "abcdefg")
    roles = dict.fromkeys("ab"[:latent], ("latent",)) | dict.fromkeys(
        "cd"[:selected], ("selected",)
    )
    part, whole = measured_part(dag, roles), dag.to_networkx()
    assert part.defect is None
    for x, y in combinations(part.labels, 2):
        rest = [name for name in part.labels if name not in (x, y)]
        for given_ in (g for size in range(3) for g in combinations(rest, size)):
            is_separated = nx.is_d_separator(whole, x, y, {*given_, *"cd"[:selected]})
            assert part.is_d_separated(x, y, given_) == is_separated


def test_a_truths_latent_nodes_are_not_asked_of_an_estimate(tmp_path, run):
    (tmp_path / "truth.dagitty").write_text("dag { u [latent] a -> b <- u -> c <- d }")
    (tmp_path / "found.csv").write_text("source,target,mark\na,b,o->\nb,c,<->\nd,c,o->")
    done = run("score", "found.csv", "truth.dagitty", "--format", "json")
    assert json.loads(done.stdout)["shd"] == 0
    truth = load(tmp_path, "dag { u [latent] a -> u -> b }")
    assert andrey.metrics.score(GraphStructure.from_edges([("a", "-->", "b")]), truth)["shd"] == 0


def as_text(matrix, names, style):
    frame = pd.DataFrame(matrix, names, names)
    if style == "numpy":
        np.savetxt(stream := io.StringIO(), matrix)
        return stream.getvalue()
    return (
        frame.to_csv() if style == "csv" else frame.to_csv(sep=" ", index_label=False, na_rep="NA")
    )


@pytest.mark.parametrize("style", ["csv", "table", "numpy"])
@pytest.mark.parametrize("seed", range(4))
def test_other_packages_matrices(style, seed):
    names = [f"x{k}" for k in range(7)]

    def read(matrix, convention):
        return parse(as_text(matrix, names, style), convention=convention).graph.structure_hash

    cpdag, pag = (random_graph(seed, kind, names) for kind in ("cpdag", "pag"))
    arcs = nx.to_numpy_array(cpdag.to_networkx())
    assert read(arcs, None) == read(arcs, "row-to-column") == cpdag.structure_hash
    assert read(arcs.T, "pcalg") == cpdag.structure_hash
    for graph in (cpdag, pag):
        assert read(graph.to_causal_learn().graph, "causal-learn") == graph.structure_hash
    amat = pd.DataFrame(0, names, names)
    for a, mark, b in pag.edges():
        amat.loc[a, b], amat.loc[b, a] = ("o>-".index(mark[2]) + 1, "o<-".index(mark[0]) + 1)
    if amat.max(axis=None) > 1:
        assert read(amat.to_numpy(), "pcalg") == pag.structure_hash


@pytest.mark.parametrize("style", ["csv", "table", "numpy"])
def test_lingams_matrix_has_causes_in_its_columns(tmp_path, style):
    matrix = np.array([[0, 0, np.nan], [1.0, 0, -0.5], [np.nan, 0, 0]])
    result = load(tmp_path, as_text(matrix, ["x0", "x1", "x2"], style), convention="lingam")
    assert result.edge_weights() == {("x0", "x1"): 1.0, ("x2", "x1"): -0.5}
    assert ("x0", "o-o", "x2") in result.structure.edges()


def test_only_a_matrix_that_could_run_either_way_says_which(tmp_path, caplog):
    load(tmp_path, "dag,a,b\na,0,1\nb,0,0", convention="pcalg")
    load(tmp_path, ",a,b\na,0,1\nb,1,0")
    load(tmp_path, ",a,b\na,0,1\nb,0,0", convention="row-to-column")
    assert not caplog.text
    load(tmp_path, ",a,b\na,0,1\nb,0,0")
    assert "from row to column, so 'a' --> 'b'" in caplog.text


def test_the_commands_take_a_convention(tmp_path, run):
    (tmp_path / "pag.csv").write_text(",rain,soil,crop\nrain,0,0,2\nsoil,0,0,2\ncrop,1,1,0")
    assert "--convention pcalg or --convention causal-learn" in run("draw", "pag.csv").stderr
    assert (
        "rain o-> crop"
        in run("draw", "pag.csv", "--convention", "pcalg", "--format", "text").stdout
    )
    plain.farm().to_csv(tmp_path / "farm.csv", index=False)
    for words in (["score", "pag.csv", "pag.csv"], ["check", "farm.csv", "--graph", "pag.csv"]):
        assert run(*words, "--convention", "pcalg").returncode == 0
    assert "must be one of" in run("draw", "pag.csv", "--convention", "R").stderr


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("dag {\na -> b\nb => c }", "Line 3: expected a name, but found '>'"),
        ("dag { a -> b", "expected '}'"),
        ("dag {" + "{" * 2000, "deep"),
        ("digraph {\n a -> b;\n a -- c }", "syntax error in line 3"),
        ("<graphml><graph>", "not valid GraphML"),
        ("from,to,strength,direction\na,b,0,0\nb,a,0,0", "averaged.network"),
        ("height,weight\n1.7,70\n1.8,81.5\n1.6,55\n1.9,90\n2,99", "no graph"),
        (",a,b\na,1,0.4\nb,0.4,1", "correlations"),
        ("marks,a,b\na,0,1\nb,0,0", "no edge"),
        ("Source,Target,Type\na,b,Directed\nb,c,Sideways", "Line 3: the mark"),
    ],
)
def test_a_broken_file_is_explained(text, reason):
    with pytest.raises(InputError, match=reason):
        parse(text)


LOOPS = [
    "source,target\nrain,crop\ncrop,price\nprice,rain\nprice,price",
    ",rain,crop,price\nrain,0,1,0\ncrop,0,0,1\nprice,1,0,0",
    "dag { rain -> crop -> price -> rain }",
    "Graph Nodes:\nrain;crop;price\nGraph Edges:\nrain --> crop\ncrop --> price\nprice --> rain",
]


@pytest.mark.parametrize("text", LOOPS)
def test_a_truth_with_feedback_is_compared_as_it_stands(tmp_path, run, text):
    truth = load(tmp_path, text)
    assert str(truth).startswith("Graph with feedback: 3 variables, 3 edges")
    (tmp_path / "found.csv").write_text("source,target\nrain,crop\ncrop,price")
    scores = json.loads(run("score", "found.csv", "g.txt", "--format", "json").stdout)
    assert (scores["shd"], scores["missing"]) == (1, [["price", "-->", "rain"]])
    assert scores["shd_class"] is None
    chain = andrey.load(tmp_path / "found.csv").structure
    for estimate in (chain.to_cpdag(), chain.to_pag()):
        assert andrey.metrics.score(estimate, truth)["skeleton_recall"] == 2 / 3


def test_feedback_is_drawn_and_converted_but_not_analysed(tmp_path, run):
    loop = load(tmp_path, LOOPS[0])
    assert "price --&gt; rain" in andrey.draw(loop).svg
    for form in READABLE:
        loop.structure.save(tmp_path / "again", format=form)
        again = andrey.load(tmp_path / "again")
        assert (again.structure, len(again.metadata["feedback"])) == (loop.structure, 4)
    plain.farm().to_csv(tmp_path / "farm.csv", index=False)
    for words in (["check"], ["effect", "--cause", "rain", "--outcome", "crop"]):
        assert "without feedback" in run(*words, "farm.csv", "--graph", "g.txt").stderr
    assert run("fit", "farm.csv", "--method", "hc", "--start", "g.txt").returncode == 2


def test_arrows_both_ways_are_feedback_where_the_form_could_say_otherwise(caplog):
    for text in ("dag { a -> b -> a }", "source,target,mark\na,b,-->\nb,a,-->", "a,b\n0,.5\n.2,0"):
        assert (edges_of(text), parse(text).metadata) == ({"a --- b"}, {"feedback": [*"aba"]})
    assert "both ways between 'a' and 'b'" in caplog.text


def test_analyses_take_out_latent_nodes(tmp_path):
    farm, question = plain.farm(), {"cause": "crop", "outcome": "sales"}
    text = "dag { u [latent] {rain soil} -> crop -> price -> u -> sales }"
    whole = GraphStructure.from_edges(plain.FARM_EDGES)
    found, expected = (andrey.effect(g, farm, **question) for g in (load(tmp_path, text), whole))
    assert found.contrasts == expected.contrasts
    confounded = load(tmp_path, "dag { u [latent] crop <- u -> sales <- crop }")
    assert andrey.effect(confounded, farm, **question).status == "unidentifiable"


def test_effect_takes_its_question_from_the_graph(tmp_path, run):
    plain.farm().to_csv(tmp_path / "farm.csv", index=False)
    load(tmp_path, "dag { rain [exposure] crop [outcome] price [outcome] rain -> crop -> price }")
    words = ["effect", "farm.csv", "--graph", "g.txt", "--format", "json"]
    assert "The graph has the outcomes 'crop' and 'price'" in run(*words).stderr
    assert json.loads(run(*words, "--outcome", "price").stdout)["cause"] == "rain"
    assert "Missing option '--cause'" in run("effect", "farm.csv").stderr


def test_a_network_file_is_drawn_and_scored_against(run, tmp_path):
    asia = andrey.data.load_dataset("asia", categorical=True)
    andrey.write_bif(andrey.fit_parameters(asia.truth, asia.data), tmp_path / "asia.bif")
    assert "smoke --> lung" in run("draw", "asia.bif", "--format", "text").stdout
    assert run("score", "asia", "asia.bif").stdout.split()[:2] == ["SHD", "0"]
