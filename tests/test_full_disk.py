"""Every command says so when its output has no room, and leaves no broken file."""

import os
import subprocess
import sys
from pathlib import Path

import plain
import pytest

resource = pytest.importorskip("resource")
pytestmark = pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux's /dev/full")

PRINTING = [
    "--help",
    "fit farm.csv --method pc",
    "inspect farm.csv",
    "draw g.csv --format json",
    "check farm.csv --graph g.csv",
    "effect farm.csv --graph g.csv --cause rain --outcome crop",
    "pair farm.csv --columns rain,crop --method r2",
    "methods",
    "simulate",
    "score g.csv g.csv",
    "bench campaigns",
]
SAVING = [
    "fit farm.csv --method pc --out full.json",
    "report farm.csv --method pc --bootstrap 0 --out full.html",
    "draw g.csv --out full.dot",
    "draw g.csv --save-positions full.json",
    "pair farm.csv --columns rain,crop --method r2 --out full.json",
    "simulate --out full.csv",
    "simulate --truth full.json",
]


@pytest.fixture(autouse=True)
def inputs(tmp_path):
    plain.farm(100).to_csv(tmp_path / "farm.csv", index=False)
    (tmp_path / "g.csv").write_text("source,target\nrain,crop\n")


@pytest.mark.parametrize("line", PRINTING)
def test_a_full_standard_output(run, monkeypatch, line):
    with open("/dev/full", "w") as full, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", full)
        done = run(*line.split())
    assert done.returncode == 2
    assert done.stderr.endswith("Error: Cannot write the output: No space left on device.\n")


@pytest.mark.parametrize("line", SAVING)
def test_a_full_file(run, tmp_path, line):
    name = line.split()[-1]
    (tmp_path / name).symlink_to("/dev/full")
    done = run(*line.split())
    assert done.returncode == 2
    assert done.stderr.endswith(f"Error: Cannot write {name}: No space left on device.\n")


def with_little_room(tmp_path, line, unbuffered="", **options):
    """In a process of its own, whose files may hold 100 bytes."""
    return subprocess.run(
        [sys.executable, "-m", "andrey", *line.split()],
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        env=os.environ | {"PYTHONUNBUFFERED": unbuffered, "PYTHONDONTWRITEBYTECODE": "1"},
        text=True,
        **{"stderr": subprocess.PIPE, **options},
    )


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_disk_that_fills_half_way(tmp_path, unbuffered):
    with (tmp_path / "out").open("w") as out:
        done = with_little_room(tmp_path, "--help", unbuffered, stdout=out)
        assert (done.returncode, done.stderr) == (
            2,
            "Error: Cannot write the output: File too large.\n",
        )
        assert (
            with_little_room(tmp_path, "--help", unbuffered, stdout=out, stderr=out).returncode == 2
        )


def test_a_file_that_cannot_be_finished_leaves_the_old_one(tmp_path):
    (tmp_path / "g.json").write_text("old")
    done = with_little_room(tmp_path, "draw g.csv --out g.json")
    assert (done.returncode, done.stderr) == (2, "Error: Cannot write g.json: File too large.\n")
    assert [path.read_text() for path in tmp_path.glob("*g.json*")] == ["old"]
    rows = (tmp_path / "farm.csv").read_text()
    done = with_little_room(tmp_path, "inspect -", input=rows)
    assert "no room to unpack it" in done.stderr
