"""Covariance matrices and knowledge files, and every parser of our own under random input."""

import numpy as np
import pandas as pd
import plain
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import andrey
from andrey import InputError, Knowledge
from andrey.data import read_table, simulate

FARM = plain.farm()


def tetrad(matrix, rows=600):
    triangle = [" ".join(f"{v:.6f}" for v in row[: i + 1]) for i, row in enumerate(matrix.values)]
    return "\n".join([str(rows), " ".join(matrix), *triangle])


@pytest.mark.parametrize("method", ["auto", "pc", "fci", "gfci", "ges", "tabu", "chow_liu"])
def test_covariances_give_the_graph_of_their_rows(method):
    frame = simulate("linear_gauss_er", d=12, n=150, weights=(0.2, 0.8)).data * np.arange(1, 13)
    expected = andrey.fit(frame, method=method)
    for matrix in (frame.cov(), frame.corr()):
        result = andrey.fit(matrix, method=method, sample_size=150)
        assert result.structure == expected.structure
        assert result.metadata["params"] == expected.metadata["params"]


def test_covariance_files(tmp_path):
    matrix, path = FARM.cov(), tmp_path / "a.txt"
    lower = matrix.where(np.tri(5, dtype=bool))
    squares = [
        matrix.to_csv(),
        matrix.to_csv(index=False, sep=";", decimal=","),
        matrix[::-1].to_csv(index_label="variable"),
        lower.to_csv(),
    ]
    for text in squares:
        path.write_text(text)
        with pytest.raises(InputError, match=r"square and symmetric.*sample_size="):
            andrey.pc(read_table(path))
        result = andrey.fit(read_table(path), method="pc", sample_size=600)
        assert result.structure == andrey.pc(FARM).structure
    for text in (tetrad(matrix), "/covariance\n\n" + tetrad(matrix).replace(" ", "\t") + "\n\n"):
        path.write_text(text, encoding="utf-16", newline="\r\n")
        assert andrey.pc(read_table(path)).structure == andrey.pc(FARM).structure


MATRIX = FARM.cov()
SQUARE = "600\n" + MATRIX.to_csv(index=False, sep=" ")
COVARIANCES = {
    "square": SQUARE,
    "square with a title": "/Covariance\n" + SQUARE,
    "square with row names": "600\n" + MATRIX.to_csv(index_label=False, sep="\t"),
    "square from a spreadsheet": "600,,,,\n" + MATRIX.to_csv(index=False),
    "decimal commas": "600;;;;\n" + MATRIX.to_csv(index=False, sep=";", decimal=","),
    "closed": tetrad(MATRIX) + ";",
    "closed below": tetrad(MATRIX) + "\n;\n",
    "every line closed": SQUARE.replace("\n", " ;\n"),
    "empty knowledge": tetrad(MATRIX) + "\n/knowledge\naddtemporal\n\nforbiddirect\n",
}


@pytest.mark.parametrize("text", COVARIANCES.values(), ids=COVARIANCES)
def test_the_forms_of_tetrads_covariances(tmp_path, text):
    (tmp_path / "a.txt").write_text(text)
    table = read_table(tmp_path / "a.txt")
    assert (table.names, table.rows, table.knowledge) == (tuple(FARM), 600, None)
    assert np.allclose(table.covariance.matrix, MATRIX, atol=1e-6)


def test_a_square_too_long_to_sample_and_a_table_under_a_year(tmp_path):
    frame = simulate("linear_gauss_er", d=320, n=30).data.round(2)
    (tmp_path / "a.txt").write_text("30\n" + frame.cov().round(3).to_csv(index=False))
    assert read_table(tmp_path / "a.txt").covariance.rows == 30
    for rows in (frame, FARM):
        (tmp_path / "a.txt").write_text("2024\n" + rows.to_csv(index=False))
        assert read_table(tmp_path / "a.txt").values.shape == rows.shape


@pytest.mark.parametrize("title", ["/knowledge\n", ";\n\n/knowledge\n", ""])
def test_knowledge_below_a_matrix_is_read(tmp_path, title):
    path = tmp_path / "a.txt"
    path.write_text(f"{SQUARE}{title}addtemporal\n1 price\n2 sales\n")
    assert read_table(path).knowledge == Knowledge(tiers=[["price"], ["sales"]])
    path.write_text(f"{SQUARE}forbiddirect\nprice\n")
    with pytest.raises(InputError, match=r"Line 9 .* two names"):
        read_table(path)


def test_a_fit_obeys_the_knowledge_below_its_matrix(tmp_path):
    (tmp_path / "a.txt").write_text(f"{SQUARE}/knowledge\naddtemporal\n1 sales\n2 *\n")
    table = read_table(tmp_path / "a.txt")
    for keywords in ({}, {"method": "pc"}, {"exclude": ["soil"]}):
        assert "sales" in andrey.fit(table, **keywords).parents("price")
    assert andrey.fit(table, knowledge=Knowledge()).parents("sales") == ["price"]
    assert "sales" not in andrey.fit(table, exclude=["sales"]).structure.labels


def test_unusable_covariances():
    with pytest.raises(InputError, match="square and symmetric"):
        andrey.fit(simulate("linear_gauss_er", d=40).data.corr().to_numpy())
    with pytest.raises(InputError, match="is not one"):
        andrey.fit(FARM, sample_size=600)
    impossible = pd.DataFrame([[1, 0.9, -0.9], [0.9, 1, 0.9], [-0.9, 0.9, 1]])
    with pytest.raises(InputError, match="not positive definite"):
        andrey.fit(impossible, sample_size=100)
    for places in (3, 15):
        total = FARM.assign(total=FARM.rain + FARM.price).corr().round(places)
        with pytest.raises(InputError, match="'price', 'rain' and 'total' are linearly"):
            andrey.fit(total, sample_size=600)
    for params in ({"method": "direct_lingam"}, {"method": "pc", "indep_test": "chisq"}):
        with pytest.raises(InputError, match="covariance"):
            andrey.fit(FARM.cov(), sample_size=600, **params)


KNOWLEDGE = """/knowledge
addtemporal

// the weather comes first
2 crop
1* rain  soil
3 price "net sales"

forbiddirect
rain price

requiredirect
crop price"""


def test_tetrads_knowledge(tmp_path):
    expected = Knowledge(
        tiers=[["rain", "soil"], ["crop"], ["price", "net sales"]],
        required=[("crop", "price")],
        forbidden=[("rain", "soil"), ("soil", "rain"), ("rain", "price")],
    )
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        (tmp_path / "k.txt").write_text(KNOWLEDGE, encoding=encoding, newline="\r\n")
        assert Knowledge.read(tmp_path / "k.txt") == expected
    with pytest.raises(InputError, match=r"'net sales' \(did you mean 'sales'"):
        andrey.pc(FARM, knowledge=expected)
    (tmp_path / "k.txt").write_text("addtemporal\n1- a\n2 b\n3 c\nrequiredgroup\na\nb d")
    assert Knowledge.read(tmp_path / "k.txt") == Knowledge(
        tiers=[["a"], ["b"], ["c"]],
        required=[("a", "b"), ("a", "d")],
        forbidden=[("a", "c")],
    )
    (tmp_path / "k.txt").write_text(KNOWLEDGE.replace("rain price", "rain price crop"))
    with pytest.raises(InputError, match=r"Line 10 .* two names"):
        Knowledge.read(tmp_path / "k.txt")


def read_knowledge(tmp_path, text):
    (tmp_path / "k.txt").write_text(text)
    return Knowledge.read(tmp_path / "k.txt")


def test_the_next_tier_goes_by_number(tmp_path):
    known = read_knowledge(tmp_path, "addtemporal\n1- a\n3- b\n4 c\n9 d")
    assert set(known.forbidden) == {("a", "b"), ("a", "c"), ("a", "d"), ("b", "d")}


def test_a_required_edge_is_an_exception_to_a_tiers_flag(tmp_path):
    known = read_knowledge(tmp_path, "addtemporal\n1* a b\nrequiredirect\na b")
    assert (known.required, known.forbidden) == ((("a", "b"),), (("b", "a"),))


def test_names_between_commas_keep_their_blanks(tmp_path):
    text = '/knowledge comma\naddtemporal\n1 net sales, "a, b"\n2 c\nforbiddirect\nnet sales , c'
    assert read_knowledge(tmp_path, text) == Knowledge(
        tiers=[["net sales", "a, b"], ["c"]], forbidden=[("net sales", "c")]
    )


@pytest.mark.parametrize("tiers", ["1 * a b", "1 a\n2* *", "1- a\n2 b\n3 *", "1- *\n3 a"])
def test_a_star_that_cannot_be_honoured_is_refused(tmp_path, tiers):
    with pytest.raises(InputError, match=r"'\*'"):
        read_knowledge(tmp_path, f"addtemporal\n{tiers}")


@st.composite
def damaged(draw, text):
    scraps = [*'\n *-,;|(){}[]="0', "1e999", "nan", "-1", "9" * 30, "²", "\0", "rain", "table"]
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(text)))
        scrap = draw(st.sampled_from(["", *scraps]))
        text = text[:start] + scrap + text[start + draw(st.sampled_from([0, 1, 2, 7, 40])) :]
    return text


TOML = 'tiers = [["rain"], ["crop"]]\nrequired = [["rain", "crop"]]\nforbidden = [["soil", "rain"]]'
BIF = """network a { }
variable rain { type discrete [ 2 ] { yes, no }; }
variable crop { type discrete [ 2 ] { good, poor }; }
probability ( rain ) { table 0.3, 0.7; }
probability ( crop | rain ) { (yes) 0.8, 0.2; (no) 0.1, 0.9; }
"""
PARSERS = {
    "tetrad": (KNOWLEDGE.replace('"net sales"', "sales"), Knowledge.read),
    "toml": (TOML, Knowledge.read),
    "covariance": (tetrad(FARM.corr()), lambda path: andrey.pc(read_table(path))),
    "square": (SQUARE + KNOWLEDGE.replace('"net sales"', "sales"), read_table),
    "bif": (BIF, lambda path: andrey.read_bif(path).sample(3)),
}


@pytest.mark.parametrize(("text", "parse"), PARSERS.values(), ids=PARSERS)
@settings(max_examples=200)
@given(data=st.data())
def test_damaged_input_gives_a_result_or_a_clear_error(tmp_path_factory, text, parse, data):
    path = tmp_path_factory.getbasetemp() / "fuzz.txt"
    path.write_text(data.draw(damaged(text)), encoding="utf-8")
    try:
        assert parse(path) is not None
    except InputError as error:
        assert not isinstance(error.__cause__, LookupError | TypeError)  # noqa: PT017
