"""The solutions of a campaign: a package's method, a user's file or a command, with parameters."""

import ast
import json
import os
import re
from dataclasses import dataclass, replace
from importlib import import_module
from itertools import product
from pathlib import Path
from types import ModuleType
from typing import Any

from andrey.bench import settings
from andrey.bench.datasets import SEEDS, Dataset
from andrey.bench.pair_sets import PairSet
from andrey.bench.records import PAIR_KIND
from andrey.bench.settings import FLAG, NAME, POSITIVE, TABLE, TEXT, Rule, Table, choice, whole
from andrey.errors import InputError
from andrey.files import read_text
from andrey.methods.registry import METHODS
from andrey.pairs.evidence import METHODS as PAIR_METHODS

ADAPTERS = import_module("andrey.adapters")
ADAPTERS_FOLDER = Path(ADAPTERS.__path__[0])
PLACEHOLDER = re.compile(r"\{([A-Za-z_]\w*)\}")
BUILT_IN_PLACEHOLDERS = ("data", "out", "threads")
PAIR_FUNCTION = "cause_effect"  # Andrey's one method for cause-effect pairs

INHERITED_RULES = {
    "repeats": whole(1),
    "warmup": choice("small", "full", "none"),
    "wall_seconds": POSITIVE,
    "memory_gb": POSITIVE,
}
"""Set for the whole campaign, and for any solution that should differ."""

_COMMON_RULES = {
    "name": NAME,
    "params": TABLE,
    "grid": Rule(
        "a table of lists, none of them empty",
        lambda grid: TABLE.test(grid) and all(isinstance(v, list) and v for v in grid.values()),
    ),
    "group": NAME,
    "reference": FLAG,
    "min_d": whole(1),
    "max_d": whole(1),
    "seeds": SEEDS,
    "datasets": settings.distinct(NAME),
    **INHERITED_RULES,
}
_OUTPUT_RULES = {
    "kind": choice("dag", "cpdag", "pdag", "pag", PAIR_KIND),
    "encoding": choice("marks", "adjacency"),
}
_ARGUMENTS = Rule(
    'a list of arguments, such as ["Rscript", "fit.R", "{data}", "{out}"]',
    lambda value: isinstance(value, list) and bool(value) and all(map(TEXT.test, value)),
)
_RULES = {
    "package": {"package": NAME, "method": NAME, "python": NAME},
    "file": {"file": NAME, "python": NAME, "requirements": NAME, **_OUTPUT_RULES},
    "command": {"command": _ARGUMENTS, **_OUTPUT_RULES},
}
_REQUIRED = {"package": ["method"], "file": ["kind"], "command": ["name", "kind"]}


@dataclass(frozen=True)
class Solution:
    name: str
    family: str  # the name before a grid's values were added to it
    package: str  # "andrey", a peer, "file" or "command"
    method: str
    params: Table
    group: str  # solutions of one group are compared
    reference: bool  # the others of its group are compared with this one
    repeats: int
    warmup: str
    wall_seconds: float
    memory_gb: float
    min_d: int
    max_d: int | None
    seeds: tuple[int, ...] | None
    datasets: tuple[str, ...] | None
    folder: Path  # the campaign file's
    kind: str | None = None
    encoding: str = "marks"
    file: Path | None = None
    command: tuple[str, ...] = ()
    python: str | None = None
    requirements: Path | None = None
    files_digest: str = ""

    def runs_on(self, dataset: Dataset) -> bool:
        return (
            (self.kind == PAIR_KIND) == isinstance(dataset, PairSet)
            and self.min_d <= dataset.d <= (self.max_d or dataset.d)
            and (self.datasets is None or dataset.name in self.datasets)
            and (self.seeds is None or dataset.seed is None or dataset.seed in self.seeds)
        )

    @property
    def environment_name(self) -> str:
        return "own" if self.package == "file" else self.package


def adapter(package: str) -> ModuleType:
    return import_module(f"andrey.adapters.{ADAPTERS.PACKAGES[package]}")


def peer_pins() -> dict[str, Path]:
    """The pins of each package that needs an environment of its own."""
    paths = {
        package: ADAPTERS_FOLDER / folder / "requirements.txt"
        for package, folder in ADAPTERS.PACKAGES.items()
    }
    return {package: path for package, path in paths.items() if path.exists()}


def parse_solutions(table: Table, inherited: Table, folder: Path) -> list[Solution]:
    """The solutions of one [[solutions]] table: one for each point of its grid."""
    source = settings.only_one(table, _RULES)
    settings.check_table(table, _RULES[source] | _COMMON_RULES, _REQUIRED[source])
    base = _describe(source, inherited | table, folder)
    grid = table.get("grid", {})
    for key in grid.keys() & base.params.keys():
        raise InputError(f"{key!r} is in both 'params' and 'grid'.")
    solutions = []
    for values in product(*grid.values()):
        point = dict(zip(grid, values, strict=True))
        suffix = ", ".join(f"{key}={value}" for key, value in point.items())
        name = f"{base.name} ({suffix})" if point else base.name
        solutions.append(replace(base, name=name, params=base.params | point))
        _check_params(solutions[-1])
    return solutions


def _describe(source: str, table: Table, folder: Path) -> Solution:
    details = {"package": _of_package, "file": _of_file, "command": _of_command}[source]
    fields: dict[str, Any] = {key: table[key] for key in INHERITED_RULES}
    fields |= {key: table[key] for key in _OUTPUT_RULES if key in table}
    fields |= details(table, folder)
    default_name = fields["method"]
    if source == "package":
        default_name = f"{table['package']}-{table['method']}"
    name = table.get("name", default_name)
    return Solution(
        name=name,
        family=name,
        params=table.get("params", {}),
        group=table.get("group", fields["method"]),
        reference=table.get("reference", fields["package"] == "andrey"),
        min_d=table.get("min_d", 1),
        max_d=table.get("max_d"),
        seeds=settings.listed(table["seeds"]) if "seeds" in table else None,
        datasets=settings.listed(table["datasets"]) if "datasets" in table else None,
        python=table.get("python"),
        folder=folder,
        **fields,
    )


def _of_package(table: Table, folder: Path) -> Table:
    package, method = table["package"], table["method"]
    settings.check_known(package, ["andrey", *ADAPTERS.PACKAGES], "package")
    methods = METHODS if package == "andrey" else adapter(package).METHODS
    kinds = {name: described.kind for name, described in methods.items()}
    kinds |= {PAIR_FUNCTION: PAIR_KIND} if package == "andrey" else {}
    settings.check_known(method, kinds, f"{package} method")
    pins = None if "python" in table else peer_pins().get(package)
    return {
        "package": package,
        "method": method,
        "kind": kinds[method],
        "requirements": pins,
        "files_digest": settings.digest_of_files([pins] if pins else []),
    }


def _of_file(table: Table, folder: Path) -> Table:
    if "python" in table and "requirements" in table:
        raise InputError("Give 'python' or 'requirements', not both.")
    files: Table = {key: folder / table[key] for key in ("file", "requirements") if key in table}
    digest = settings.digest_of_files(files.values())
    return {"package": "file", "method": files["file"].stem, "files_digest": digest, **files}


def _of_command(table: Table, folder: Path) -> Table:
    if table["kind"] == PAIR_KIND:
        raise InputError("A command returns a graph. To score pairs, give a Python 'file'.")
    # Scripts beside the campaign are part of it. Installed programs are not.
    relative = [folder / argument for argument in table["command"] if not os.path.isabs(argument)]
    return {
        "package": "command",
        "method": table["name"],
        "command": tuple(table["command"]),
        "warmup": "none",  # a new process keeps nothing from the last
        "files_digest": settings.digest_of_files(filter(os.path.isfile, relative)),
    }


def _check_params(solution: Solution) -> None:
    try:
        json.dumps(solution.params, allow_nan=False)
    except (TypeError, ValueError):
        raise InputError("Parameters cannot be dates, times, inf or nan.") from None
    if (solution.package, solution.method) == ("andrey", PAIR_FUNCTION):
        settings.check_table(solution.params, {"method": choice(*PAIR_METHODS)})
    elif solution.package == "andrey":
        if "threads" in solution.params:
            raise InputError("Set 'threads' for the whole campaign: all solutions share a budget.")
        METHODS[solution.method].check(solution.params)
    elif solution.file is not None:
        _check_signature(solution.file, solution.params)
    elif solution.command:
        _check_placeholders(solution.command, solution.params)
    else:
        keywords = adapter(solution.package).METHODS[solution.method].keywords
        settings.check_table(solution.params, keywords)


def _check_signature(file: Path, params: Table) -> None:
    """Read the file without running it: its imports may exist only in its own environment."""
    try:
        statements = ast.parse(read_text(file)).body
    except SyntaxError as error:
        raise InputError(f"{file}, line {error.lineno}: {error.msg}.") from None
    found = [s.args for s in statements if isinstance(s, ast.FunctionDef) and s.name == "fit"]
    if not found:
        raise InputError(f"{file} must define a function fit(data, ...).")
    signature = found[-1]
    positional = [argument.arg for argument in signature.posonlyargs + signature.args][1:]
    keyword_only = [argument.arg for argument in signature.kwonlyargs]
    if signature.kwarg is None:
        for key in params:
            settings.check_known(key, positional + keyword_only, "parameter")
    required = positional[: max(0, len(positional) - len(signature.defaults))] + [
        name
        for name, default in zip(keyword_only, signature.kw_defaults, strict=True)
        if not default
    ]
    for name in required:
        if name not in params:
            raise InputError(f"fit() in {file} needs the parameter {name!r}.")


def _check_placeholders(command: tuple[str, ...], params: Table) -> None:
    used = {name for argument in command for name in PLACEHOLDER.findall(argument)}
    for name in params.keys() & set(BUILT_IN_PLACEHOLDERS):
        raise InputError(f"A command's parameter cannot be called {name!r}.")
    for name in sorted(used):
        settings.check_known(name, [*BUILT_IN_PLACEHOLDERS, *params], "placeholder")
    for name in ["data", "out", *params]:
        if name not in used:
            raise InputError(f"The command never uses {{{name}}}.")
