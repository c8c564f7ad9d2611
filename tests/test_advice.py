"""Advice names keywords in Python, and on the command line only options that the command has."""

import ast
import re
from pathlib import Path

import numpy as np
import pandas as pd
import plain
import pytest

import andrey
from andrey import InputError

FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]+")
FARM = plain.farm()
ROW = np.arange(len(FARM))
DICE = np.random.default_rng(0).integers(1, 7, (2, len(FARM)))
HUB = np.random.default_rng(0).normal(size=(2000, 90))
# Each draws an error or a note that gives advice.
TABLES = {
    "totals": pd.concat([FARM, FARM.sum().to_frame().T]),
    "code": FARM.assign(soil=FARM.soil.mask(ROW < 3, -999)),
    "infinity": FARM.assign(soil=FARM.soil.mask(ROW < 3, np.inf)),
    "word": FARM.assign(soil=FARM.soil.astype(str).mask(ROW == 5, "lost")),
    "units": FARM.assign(soil=FARM.soil.astype(str).mask(ROW == 0, "pH")),
    "comma": FARM.assign(soil=FARM.soil.astype(str).mask(ROW == 5, "1,5")),
    "matrix": FARM.corr(),
    "dice": FARM.assign(red=DICE[0], blue=DICE[1], pips=DICE.sum(axis=0)),
    "cautions": FARM.assign(n=ROW, soil=np.exp(3 * FARM.soil), grade=DICE[0]),
    "hub": pd.DataFrame(HUB + HUB[:, :1]).rename(columns={0: "rain", 1: "crop"}),
}
COMMANDS = {
    "inspect": [],
    "fit": ["--method", "pc"],
    "check": ["--method", "pc"],
    "effect": ["--method", "pc", "--cause", "rain", "--outcome", "crop"],
}


def test_only_the_command_line_spells_out_an_option():
    found = []
    package = Path(andrey.__file__).parent
    for path in package.rglob("*.py"):
        if path.relative_to(package).parts[0] in ("cli", "bench"):
            continue
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        for node in nodes:
            if isinstance(node, ast.Constant) and node not in docstrings:
                if FLAG.search(str(node.value)) and " " in str(node.value):
                    found.append(f"{path.relative_to(package)}:{node.lineno}")
    assert found == []


@pytest.mark.parametrize("name", TABLES)
def test_python_is_told_keywords(name):
    try:
        said = " ".join(andrey.pc(TABLES[name]).metadata["notes"])
    except InputError as error:
        said = str(error)
    assert re.search(r"[a-z]=", said)
    assert not FLAG.search(said)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_advises_only_its_own_options(command, run, tmp_path):
    offered, advised = set(FLAG.findall(run(command, "--help").stdout)), set()
    for name, frame in TABLES.items():
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
        done = run(command, f"{name}.csv", *COMMANDS[command])
        advised.update(FLAG.findall(done.stdout + done.stderr))
    assert "--drop-rows" in advised
    assert advised <= offered
