"""No picture, file or listing passes an unsure arrow off as a sure one."""

import re
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import plain
import pytest
from hypothesis import given
from hypothesis import strategies as st

import andrey
from andrey import GraphStructure
from andrey.cli.main import COMMANDS
from andrey.listing import figure
from andrey.notes import grouped
from andrey.result import StructureOutput

A, B = "a: [x]", '"b" <i>'
EDGES = [(A, "-->", "c"), (B, "-->", "c"), ("c", "-->", "d"), ("e", "---", "f")]
LINK = {(A, "c"): 0.99, (B, "c"): 0.98, ("c", "d"): 0.8, ("e", "f"): 0.6}
DIRECTION = {(A, "c"): 0.95, (B, "c"): 0.72, ("c", "d"): 0.3}


@pytest.fixture
def result():
    graph = GraphStructure.from_edges(EDGES, kind="cpdag", labels=[A, B, *"cdef"])
    return StructureOutput(graph, None, {}, {"link": LINK, "direction": DIRECTION})


def drawn(svg):
    """For each edge: whether it has an arrowhead, whether it is dashed, and its label."""
    groups = [g for g in ElementTree.fromstring(svg).iter() if g.get("class") == "edge"]
    return [
        (
            g.find("{*}polygon") is not None,
            "stroke-dasharray" in g.find("{*}path").attrib,
            " ".join(text.text.strip() for text in g.findall("{*}text")),
        )
        for g in sorted(groups, key=lambda g: g.get("id"))
    ]


def test_a_picture_has_only_the_sure_arrows(result):
    assert drawn(andrey.draw(result).svg) == [
        (True, False, ""),
        (False, False, f"{B} first? 72%"),
        (False, True, "link 80%"),
        (False, True, "link 60%"),
    ]
    assert result._repr_svg_() == andrey.draw(result).svg


@pytest.mark.parametrize("asks", [lambda r: {"arrows": "all"}, lambda r: {"truth": r.structure}])
def test_the_best_estimate_is_drawn_as_such(result, asks):
    svg = andrey.draw(result, **asks(result)).svg
    assert [has_head for has_head, _, _ in drawn(svg)] == [True, True, True, False]
    assert "sure or not" in svg


def test_a_named_methods_picture_says_that_its_arrows_are_unchecked():
    found = andrey.pc(plain.farm())
    assert "unchecked" in andrey.draw(found).svg
    assert "unchecked" not in andrey.draw(found.structure).svg


def test_an_unsure_mark_of_a_pag_becomes_circles():
    graph = GraphStructure.from_edges([("a", "<->", "b")], kind="pag", validate=False)
    pair = ("a", "b")
    result = StructureOutput(graph, None, {}, {"link": {pair: 1.0}, "direction": {pair: 0.7}})
    svg = andrey.draw(result).svg
    assert (drawn(svg), svg.count("<ellipse")) == ([(False, False, "hidden cause? 70%")], 2)


@pytest.mark.parametrize("ending", ["json", "csv", "graphml", "dagitty", "tetrad.txt", "dot"])
def test_a_file_keeps_the_estimate_and_its_confidences(result, tmp_path, ending):
    result.save(tmp_path / f"g.{ending}")
    loaded = andrey.load(tmp_path / f"g.{ending}")
    assert set(loaded.structure.edges()) == set(EDGES)
    assert loaded.attributes == result.attributes
    assert loaded.sure_edges() == [(A, "-->", "c"), (B, "---", "c")]


def test_another_programs_columns_are_no_confidences(tmp_path):
    (tmp_path / "g.csv").write_text("source,target,mark,link,direction\na,b,-->,17,0\n")
    assert andrey.load(tmp_path / "g.csv").attributes == {}


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        (
            "customer_lifetime_value_before_discounts",
            ["customer_lifetime_value_", "before_discounts"],
        ),
        ("TotalMonthlyChargesBeforeDiscounts", ["TotalMonthlyCharges", "BeforeDiscounts"]),
        ("Donaudampfschifffahrtsgesellschaft", ["Donaudampfschifffahrtsgesellschaft"]),
    ],
)
def test_a_long_name_breaks_only_between_words(name, lines):
    svg = andrey.draw(GraphStructure.from_edges([(name, "-->", "y")])).svg
    assert re.findall(r"<text[^>]*>([^<]*)", svg) == [*lines, "y"]


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (1794.3, "1,794"),
        (999.7, "1,000"),
        (-2.5e6, "-2,500,000"),
        (99.94, "99.9"),
        (0.012, "0.012"),
    ],
)
def test_figures_have_no_needless_exponent(value, words):
    assert figure(value) == words


def test_notes_that_say_the_same_become_one():
    notes = [f"Column {name!r} has {k}.5 gaps. Fill them." for k, name in enumerate(["a. b", "c"])]
    assert grouped([notes[0], "Other.", notes[1], "Other."]) == [
        "Column 'a. b' has 0.5 gaps. Column 'c' has 1.5 gaps. Fill them.",
        "Other.",
    ]


@given(st.lists(st.text(max_size=8), min_size=1, max_size=5))
def test_grouping_loses_no_name(names):
    words = " ".join(grouped(f"Column {name!r} is odd. Check it." for name in names))
    assert all(repr(name) in words for name in names)


def test_the_answer_comes_before_the_notes(tmp_path):
    plain.farm().assign(site=1).to_csv(tmp_path / "farm.csv", index=False)
    command = [sys.executable, "-m", "andrey", "fit", tmp_path / "farm.csv", "--method", "pc"]
    both = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert both.stdout.index("Method: pc") < both.stdout.index("Note: Constant")


@pytest.mark.parametrize(
    "command",
    [
        "fit farm.csv",
        "check farm.csv",
        "effect farm.csv --cause rain --outcome crop --bootstrap 4",
        "report farm.csv --bootstrap 4 --out r.html",
    ],
)
def test_quiet_leaves_the_answer_alone(run, tmp_path, caplog, command):
    plain.farm().assign(site=1).to_csv(tmp_path / "farm.csv", index=False)
    quiet = run(*command.split(), "--quiet")
    assert (quiet.returncode, quiet.stderr, caplog.messages) == (0, "", [])
    spoken = run(*command.split())
    assert (spoken.stdout, "Note: " in spoken.stderr) == (quiet.stdout, True)


@pytest.mark.parametrize("command", [*COMMANDS, "bench run"])
def test_every_command_can_be_quiet(run, command):
    assert "--quiet" in run(*command.split(), "--help").stdout


def test_quiet_keeps_errors(run):
    assert "Error: " in run("fit", "absent.csv", "--quiet").stderr


def test_a_table_of_categories_is_not_said_to_be_linear():
    x, noise = np.random.default_rng(0).random((2, 500))
    data = pd.DataFrame({"x": x > 0.5, "y": x + noise > 1})
    assert "linear" not in andrey.fit(data).describe()
    assert "model=linear" in andrey.boss(pd.DataFrame({"x": x, "y": x + noise})).describe()


@pytest.mark.parametrize(
    ("known", "advice"),
    [
        ({"last": ["z"]}, "last=['z', 'b'] settles 2"),
        ({"tiers": [["a", "b", "c"], ["z"]]}, "before the other columns?\n    If so, first=['b']"),
        ({"tiers": [["z"], ["a", "b", "c"]]}, "after the other columns?\n    If so, last=['b']"),
    ],
)
def test_the_closing_questions_agree_with_what_is_known(known, advice):
    edges = [("a", "---", "b"), ("b", "---", "c")]
    graph = GraphStructure.from_edges(edges, kind="cpdag", labels="abcz")
    link = {"link": {edge[::2]: 1.0 for edge in edges}}
    assert advice in str(StructureOutput(graph, None, {"params": {"knowledge": known}}, link))


def test_a_closing_question_allows_for_the_edges_that_its_answer_would_open():
    """Two columns that both come first have no order between them."""
    edges = [("a", "-->", "b"), ("b", "---", "c"), ("b", "---", "d")]
    graph = GraphStructure.from_edges(edges, kind="pdag", labels="abcd", validate=False)
    link = {"link": {edge[::2]: 1.0 for edge in edges}}
    result = StructureOutput(graph, None, {"params": {"knowledge": {"first": ["a"]}}}, link)
    assert "first=['a', 'b'] settles up to 1." in str(result)
