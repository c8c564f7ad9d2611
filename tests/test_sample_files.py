"""Files as users bring them, from the command line with no other options."""

import json

import plain
import pytest

import andrey


@pytest.fixture
def fitted(run, tmp_path):
    def fitted(path, *options):
        done = run("fit", path, *options, "--out", "result.json")
        assert done.returncode == 0, done.stderr
        return andrey.load(tmp_path / "result.json"), done.stderr

    return fitted


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("clean", ""),
        ("constant_inexact", "'site'"),
        ("missing", "3 in 'crop'; 597 of 600 rows are complete. The score uses"),
        ("text_column", "categorical: 'zone'"),
    ],
)
def test_the_farm_keeps_its_four_edges(fitted, inputs, name, note):
    result, said = fitted(inputs / f"{name}.csv")
    assert set(result.structure.edges()) == plain.FARM_EDGES
    assert note in said
    assert len(result.metadata["notes"]) == bool(note)


def test_lingam_says_that_gaussian_noise_fixes_no_direction(fitted, inputs):
    assert "look Gaussian" in fitted(inputs / "gaussian.csv", "--method", "direct_lingam")[1]


@pytest.mark.parametrize("name", ["tangle_a", "tangle_b"])
def test_contradicting_tests_still_give_a_class(fitted, inputs, name):
    result, _ = fitted(inputs / f"{name}.csv", "--method", "pc")
    assert result.structure.kind == "cpdag"  # which opening it has checked
    assert result.metadata["conflicts"]


def test_titanic(fitted, shared):
    result, _ = fitted(shared / "data/tables/titanic_train.csv")
    assert set(result.metadata["left_out"]) == {"PassengerId", "Name", "Ticket", "Cabin"}
    assert result.metadata["missing"]["cells"] == {"Age": 177, "Embarked": 2}
    known = [("Sex", "Survived"), ("Pclass", "Survived"), ("Pclass", "Fare"), ("SibSp", "Parch")]
    assert set(map(frozenset, known)) <= result.structure.skeleton()
    assert "Braund" not in json.dumps(result.metadata)


def test_a_correlation_matrix_with_tiers(fitted, shared):
    knowledge = shared / "data/tables/cites.knowledge.txt"
    matrix = knowledge.with_name("cites.cov.txt")
    result, _ = fitted(matrix, "--knowledge", knowledge, "--method", "pc")
    assert result.metadata["rows"] == 164
    known = {("ABILITY", "-->", "GPQ"), ("GPQ", "-->", "QFJ"), ("QFJ", "-->", "PUBS")}
    assert known <= set(result.structure.edges())


def test_abbreviated_names_in_knowledge_get_their_columns_suggested(run, shared):
    table = shared / "data/tables/abalone.mixed.maximum.3.txt"
    done = run("fit", table, "--knowledge", table.with_name("abalone.knowledge.txt"))
    assert done.returncode != 0
    short = ["Len", "Hei", "WhW", "ShkW", "VisW", "ShlW"]
    long = ["Length", "Height", "Whole", "Shucked", "Viscera", "Shell"]
    for name, column in zip(short, long, strict=True):
        assert f"'{name}' (did you mean '{column}'?)" in done.stderr


def test_no_public_table_raises_a_false_alarm(run, shared):
    tables = [path for path in shared.glob("data/tables/*") if "knowledge" not in path.name]
    assert len(tables) >= 5
    for path in [*tables, shared / "data/sachs/sachs.csv"]:
        assert run("inspect", path).returncode == 0, path.name
