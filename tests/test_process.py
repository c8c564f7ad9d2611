"""What shows only in a process of its own: imports and Ctrl-C."""

import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import andrey


def python(*arguments, **keywords):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **keywords)
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        ("--help", {"numpy", "numba", "pandas"}),
        ("fit --help", {"numpy", "numba", "pandas"}),
        ("fit --dataset sachs --method pc", {"pandas", "pyarrow", "scipy.stats"}),
    ],
)
def test_a_command_imports_only_what_it_needs(arguments, unwanted):
    log = python("-X", "importtime", "-m", "andrey", *arguments.split()).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "click" in imported
    assert not imported & unwanted


def test_a_file_with_gaps_is_read_without_pandas(tmp_path):
    (tmp_path / "gaps.csv").write_text("a,b\n1.5,x\n,y\n2.5,\n")
    program = (
        "import sys, andrey; andrey.data.read_table('gaps.csv'); print('pandas' in sys.modules)"
    )
    assert python("-c", program, cwd=tmp_path).stdout == "False\n"


def test_ctrl_c_ends_a_search_that_would_never_finish(tmp_path):
    rng = np.random.default_rng(0)
    hub = rng.normal(size=(3000, 1))
    star = np.column_stack([hub, 0.3 * hub + rng.normal(size=(3000, 60))])
    pd.DataFrame(star).to_csv(tmp_path / "star.csv", index=False)
    command = [sys.executable, "-m", "andrey", "fit", "star.csv", "--method", "pc"]
    command += ["--collider-rule", "sepsets"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert any("given 6 variables" in line for line in process.stderr)
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=60) == 130
            assert "Traceback" not in process.stderr.read()
        finally:
            process.kill()


def test_ctrl_c_gives_the_defaults_best_graph_so_far(tmp_path):
    simulated = andrey.data.simulate("linear_gauss_er", d=30, n=1000)
    simulated.table.to_frame().to_csv(tmp_path / "t.csv", index=False)
    command = [sys.executable, "-m", "andrey", "fit", "t.csv", "--time-limit", "600"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "--out", "g.json"], cwd=tmp_path, **pipes) as process:
        try:
            assert any("left in this search" in line for line in process.stderr)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=120)[0].startswith("UNFINISHED")
            assert process.returncode == 130
        finally:
            process.kill()
    assert not (tmp_path / "g.json").exists()
    saved = andrey.load(tmp_path / "g.unfinished.json")
    assert saved.metadata["unfinished"]
    assert len(saved.structure.skeleton() ^ simulated.truth.skeleton()) <= 2
