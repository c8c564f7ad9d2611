"""What shows only in a process of its own: imports, the compiled-code cache and Ctrl-C."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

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


@pytest.mark.parametrize("is_read_only", [False, True])
def test_compiled_code_is_cached_until_any_source_changes(tmp_path, is_read_only):
    package = tmp_path / "andrey"
    shutil.copytree(
        Path(andrey.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__")
    )
    (package / "callee.py").write_text(
        "from andrey.compiled import routine\n@routine\ndef value(): return 1\n"
    )
    (package / "caller.py").write_text(
        "from andrey.compiled import kernel\nfrom andrey.callee import value\n"
        "@kernel\ndef call(): return value()\n"
    )
    if is_read_only:
        (package / "__pycache__").touch()  # unlike permissions, this also stops root
    environment = {**os.environ, "XDG_CACHE_HOME": str(tmp_path / "cache"), "HOME": str(tmp_path)}
    environment.pop("NUMBA_CACHE_DIR", None)

    def call():
        code = "from andrey.caller import call; print(call())"
        done = python("-B", "-c", code, cwd=tmp_path, env=environment)
        return done.stdout.strip(), "Compiling" in done.stderr

    assert [call(), call()] == [("1", True), ("1", False)]
    (package / "callee.py").write_text((package / "callee.py").read_text().replace("1", "2"))
    assert call() == ("2", True)


def test_ctrl_c_ends_a_search_that_would_never_finish(tmp_path):
    rng = np.random.default_rng(0)
    hub = rng.normal(size=(3000, 1))
    star = np.column_stack([hub, 0.3 * hub + rng.normal(size=(3000, 60))])
    pd.DataFrame(star).to_csv(tmp_path / "star.csv", index=False)
    command = [sys.executable, "-m", "andrey", "fit", "star.csv", "--method", "pc"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert any("given 7 variables" in line for line in process.stderr)
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=60) == 130
            assert "Traceback" not in process.stderr.read()
        finally:
            process.kill()
