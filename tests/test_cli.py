import json
import os
import stat

import plain
import pytest

import andrey
from andrey.files import write_atomically
from andrey.methods.registry import METHODS


@pytest.fixture(autouse=True)
def farm_file(tmp_path):
    plain.farm().to_csv(tmp_path / "farm.csv", index=False)


def test_fit_prints_edges_their_meaning_and_the_settings(run):
    done = run("fit", "farm.csv", "--method", "pc", "--alpha", "0.01", "--max-depth", "0")
    assert done.returncode == 0
    assert "rain --> crop" in done.stdout
    assert "a --> b: a is a direct cause of b" in done.stdout
    assert "Method: pc, alpha=0.01, indep_test=fisherz" in done.stdout
    assert "Note: No test conditioned" in done.stderr


def test_the_printed_json_is_the_saved_form(run, tmp_path):
    done = run("fit", "farm.csv", "--format", "json", "--out", "result.json")
    assert done.stdout == (tmp_path / "result.json").read_text()
    document = json.loads(done.stdout)
    assert list(document) == ["format_version", "kind", "nodes", "edges", "metadata"]
    edges = [(e["source"], e["mark"], e["target"]) for e in document["edges"]]
    assert ("rain", "-->", "crop") in edges


def test_format_1_opens(tmp_path):
    (tmp_path / "old.json").write_text(
        '{"format_version": 1, "kind": "dag", "nodes": ["rain", "crop"], "metadata": {"a": 1},'
        ' "edges": [{"source": "rain", "target": "crop", "mark": "-->", "weight": 0.5}]}'
    )
    result = andrey.load(tmp_path / "old.json")
    assert (result.structure.edges(), result.metadata) == ([("rain", "-->", "crop")], {"a": 1})
    assert result.weighted_adjacency.tolist() == [[0, 0.5], [0, 0]]
    assert json.loads(result.to_json()) == json.loads((tmp_path / "old.json").read_text())


def test_simulate_fit_and_score(run):
    run(
        "simulate",
        "--d",
        6,
        "--n",
        5000,
        "--weights",
        "0.5,1",
        "--out",
        "d.csv",
        "--truth",
        "t.json",
    )
    run("fit", "d.csv", "--out", "e.json")
    scores = json.loads(run("score", "e.json", "t.json", "--format", "json").stdout)
    assert (scores["shd"], scores["empty_shd"]) == (0, 6)


def test_score_reads_edge_lists_and_dataset_names(run, tmp_path):
    (tmp_path / "true.csv").write_text("source,target\nrain,crop\ncrop,price\n")
    run("fit", "farm.csv", "--out", "e.json")
    assert "Extra:\n  price --> sales\n  soil --> crop" in run("score", "e.json", "true.csv").stdout
    run("fit", "--dataset", "sachs", "--method", "pc", "--out", "s.json")
    assert run("score", "s.json", "sachs").stdout.startswith(
        "SHD           11 (no edges at all: 17)"
    )


@pytest.mark.parametrize("name", ["g.csv", "g.adjacency.csv", "g.tetrad.txt"])
def test_score_takes_every_form_that_fit_and_draw_write(run, tmp_path, name):
    run("fit", "farm.csv", "--out", name)
    run("draw", name, "--out", "g.json")
    assert andrey.load(tmp_path / "g.json").structure == andrey.fit(plain.farm()).structure
    printed = run("score", name, "g.json").stdout
    assert printed.startswith("SHD           0")
    assert "AID           parents 0, ancestors 0, optimal sets 0" in printed


def test_the_bootstrap_is_printed_saved_and_drawn(run, tmp_path):
    done = run(
        "fit", "farm.csv", "--method", "pc", "--seed", 3, "--bootstrap", 6, "--out", "b.json"
    )
    assert "Stability in 6 halves" in done.stdout
    saved = andrey.load(tmp_path / "b.json")
    assert (saved.metadata["stability"]["seed"], saved.edge_stability()["rain", "crop"]) == (3, 1)
    assert 'label=" 100% "' in run("draw", "b.json", "--format", "dot").stdout
    assert "rain,crop,-->,1.0" in run("draw", "b.json", "--format", "edges").stdout


def test_draw_keeps_a_layout_for_another_picture(run, tmp_path):
    run("draw", "asia", "--save-positions", "a.json", "--out", "a.pdf")
    done = run(
        "draw", "asia", "--positions", "a.json", "--save-positions", "b.json", "--around", "tub"
    )
    assert done.stdout.startswith("<svg")
    first, second = (json.loads((tmp_path / name).read_text()) for name in ("a.json", "b.json"))
    assert second == {name: first[name] for name in ("asia", "tub", "either")}


def test_knowledge_from_a_file(run, tmp_path):
    (tmp_path / "known.toml").write_text('required = [["rain", "soil"]]')
    assert "rain --> soil" in run("fit", "farm.csv", "--knowledge", "known.toml").stdout


def test_methods_lists_the_registry(run):
    assert [m["name"] for m in json.loads(run("methods", "--format", "json").stdout)] == [*METHODS]
    assert "--collider-rule" in run("methods").stdout


def test_names_cannot_steer_the_terminal(run, tmp_path):
    plain.farm().rename(columns={"rain": "a\x1b[2J\nb"}).to_csv(tmp_path / "odd.csv", index=False)
    listed = run("fit", "odd.csv").stdout
    assert r"'a\x1b[2J\nb' --" in listed
    assert "\x1b" not in listed


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("fit", "either a FILE or --dataset"),
        ("fit absent.csv", "Cannot read absent.csv"),
        ("fit .", "Cannot read ."),
        ("fit farm.csv --method pcc", "did you mean 'pc'"),
        ("fit farm.csv --alpha 2", "alpha must be"),
        ("fit farm.csv --alpha 0,05", "alpha must be"),
        ("fit farm.csv --knowledge absent.toml", "Cannot read absent.toml"),
        ("fit farm.csv --out farm.csv", "also uses it"),
        ("fit farm.csv --out farm.jpg", "must end in .json, .svg"),
        ("fit farm.csv --bootstrap 1", "from 2 to"),
        ("fit farm.csv --scheduler somewhere", "only serves --bootstrap"),
        ("draw farm.csv", "no graph"),
        ("draw sachs --around Rafe", "did you mean 'Raf'"),
        ("draw sachs --around Raf --radius 0", "radius must be"),
        ("draw sachs --radius 2", "needs --around"),
        ("draw sachs --color Raf", "NODE=COLOR"),
        ("draw sachs --color Raf=reddish", "no colour"),
        ("draw sachs --width weight", "no weights"),
        ("draw sachs --width stability", "--bootstrap"),
        ("draw sachs --positions farm.csv", "must be JSON"),
        ("draw sachs --truth asia", "same nodes"),
        ("draw sachs --title T --out a.json", "do not apply"),
        ("draw sachs --truth farm.csv --out farm.csv", "also uses it"),
        ("fit farm.csv --out absent/a.json", "folder that exists"),
        ("fit same --out same", "also uses it"),
        ("fit --dataset sacks", "did you mean 'sachs'"),
        ("score farm.csv farm.csv", "source,target"),
        ("simulate --d 1", "d must be"),
        ("nonsense", "No such command"),
    ],
)
def test_bad_input_exits_with_2_and_a_reason(run, arguments, reason):
    done = run(*arguments.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert reason in done.stderr


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("{", "not JSON"),
        ("[]", "is no graph"),
        ('{"format_version": 2}', "newer"),
        ('{"format_version": 1, "kind": "dag", "nodes": [], "edges": [1]}', "an edge needs"),
        ('{"format_version": 1, "kind": "x", "nodes": [], "edges": []}', "kind must be"),
    ],
)
def test_a_broken_graph_file_is_explained(run, tmp_path, content, reason):
    (tmp_path / "g.json").write_text(content)
    assert reason in run("score", "g.json", "g.json").stderr


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    folder = tmp_path / "out"
    folder.mkdir()
    (folder / "a").write_text("old")
    (folder / "a").chmod(0o600)
    write_atomically(folder / "a", "kept")
    assert stat.S_IMODE((folder / "a").stat().st_mode) == 0o600

    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(andrey.InputError, match="No space"):
        write_atomically(folder / "a", "new")
    assert [(path.name, path.read_text()) for path in folder.iterdir()] == [("a", "kept")]
