"""The solutions of a campaign: a package's method, a user's file or a command, with parameters."""

import os
import re
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from andrey.bench import settings
from andrey.bench.planning import schema, scripts
from andrey.bench.planning.datasets import Dataset
from andrey.bench.planning.experiments import NOTHING, Experiments
from andrey.bench.planning.pair_sets import PairSet
from andrey.bench.records import EVERY_GROUP, PAIR_KIND
from andrey.bench.settings import Table, listed
from andrey.errors import InputError
from andrey.methods.registry import METHODS
from andrey.pairs.evidence import METHODS as PAIR_METHODS
from andrey.parameters import check_parameters

ADAPTERS = import_module("andrey.adapters")
ADAPTERS_FOLDER = Path(ADAPTERS.__path__[0])
PLACEHOLDER = re.compile(r"\{([A-Za-z_]\w*)\}")
BUILT_IN_PLACEHOLDERS = ("data", "out", "threads")
PAIR_FUNCTION = "cause_effect"  # Andrey's one method for cause-effect pairs

INHERITED = ("repeats", "warmup", "wall_seconds", "memory_gb")
"""Set for the whole campaign, and for any solution that should differ."""

# These say where and for how long a solution runs, and not what its records mean.
_LIMITS = ("min_d", "max_d", "seeds", "seeds_on", "datasets", "wall_seconds", "memory_gb")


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
    seeds: tuple[int, ...]  # empty: all of them, and likewise for the datasets
    seeds_on: dict[str, tuple[int, ...]]  # by the data's name, or by a size such as "d=200"
    datasets: tuple[str, ...]
    folder: Path  # the campaign file's
    point: Table = field(default_factory=dict)  # the grid's values
    kind: str | None = None
    encoding: str = "marks"
    file: Path | None = None
    command: tuple[str, ...] = ()
    python: str | None = None
    requirements: Path | None = None
    files_digest: str = ""
    told: str = NOTHING  # of the experiments that the rows come from

    def runs_on(self, dataset: Dataset) -> bool:
        keys = (dataset.name, dataset.family, f"d={dataset.d}")
        seeds = next((self.seeds_on[key] for key in keys if key in self.seeds_on), self.seeds)
        return (
            (self.kind == PAIR_KIND) == isinstance(dataset, PairSet)
            and (dataset.lacks_folder or self.min_d <= dataset.d <= (self.max_d or dataset.d))
            and (not self.datasets or not {dataset.name, dataset.family}.isdisjoint(self.datasets))
            and (not seeds or dataset.seed is None or dataset.seed in seeds)
        )

    @cached_property
    def digest(self) -> str:
        fields = asdict(self) | dict.fromkeys(_LIMITS)
        if self.told == NOTHING:  # as in the records of versions that lack it
            del fields["told"]
        return settings.digest_of(fields)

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


def parse_solutions(table: Table, folder: Path) -> list[Solution]:
    """The solutions of one [[solutions]] table: one for each point of its grid."""
    source = settings.only_one(table, ["package", "file", "command"])
    keys: schema.SolutionKeys
    if source == "package":
        keys = schema.checked(table, schema.PackageKeys)
        fields = _of_package(keys)
    elif source == "file":
        keys = schema.checked(table, schema.ScriptKeys)
        fields = _of_file(keys, folder)
    else:
        keys = schema.checked(table, schema.CommandKeys)
        fields = _of_command(keys, folder)
    base = _describe(keys, fields, folder)
    settings.check_apart(keys.grid, keys.params)
    solutions = []
    for point in settings.grid_points(keys.grid):
        name = settings.name_at(base.name, point)
        solutions.append(replace(base, name=name, params=base.params | point, point=point))
        _check_params(solutions[-1])
    return solutions


def _describe(keys: schema.SolutionKeys, fields: Table, folder: Path) -> Solution:
    is_andrey = fields["package"] == "andrey"
    name = keys.name or fields["name"]
    by_data = keys.seeds if isinstance(keys.seeds, dict) else {}
    fields = keys.given(*INHERITED) | fields
    fields["name"] = name
    return Solution(
        **fields,
        family=name,
        params=keys.params,
        group=keys.group or (EVERY_GROUP if keys.reference and not is_andrey else fields["method"]),
        reference=is_andrey if keys.reference is None else keys.reference,
        min_d=keys.min_d,
        max_d=keys.max_d,
        seeds=() if isinstance(keys.seeds, dict) else listed(keys.seeds),
        seeds_on={data: listed(seeds) for data, seeds in by_data.items()},
        datasets=listed(keys.datasets),
        folder=folder,
        told=keys.told,
    )


def _of_package(keys: schema.PackageKeys) -> Table:
    package, method = keys.package, keys.method
    settings.check_known(package, ["andrey", *ADAPTERS.PACKAGES], "package")
    methods = METHODS if package == "andrey" else adapter(package).METHODS
    kinds = {name: described.kind for name, described in methods.items()}
    kinds |= {PAIR_FUNCTION: PAIR_KIND} if package == "andrey" else {}
    settings.check_known(method, kinds, f"{package} method")
    pins = None if keys.python else peer_pins().get(package)
    return keys.given("package", "method", "python") | {
        "name": f"{package}-{method}",
        "kind": kinds[method],
        "requirements": pins,
        "files_digest": settings.digest_of_files([pins] if pins else []),
    }


def _of_file(keys: schema.ScriptKeys, folder: Path) -> Table:
    if keys.python and keys.requirements:
        raise InputError("Give 'python' or 'requirements', not both.")
    files = {key: folder / path for key, path in keys.given("file", "requirements").items()}
    return keys.given("kind", "encoding", "python") | {
        "package": "file",
        "method": files["file"].stem,
        "name": files["file"].stem,
        "files_digest": settings.digest_of_files(files.values()),
        **files,
    }


def _of_command(keys: schema.CommandKeys, folder: Path) -> Table:
    if keys.kind == PAIR_KIND:
        raise InputError("A command returns a graph. To score pairs, give a Python 'file'.")
    # Scripts beside the campaign are part of it. Installed programs are not.
    relative = [folder / argument for argument in keys.command if not os.path.isabs(argument)]
    return keys.given("kind", "encoding") | {
        "package": "command",
        "method": keys.name,
        "command": tuple(keys.command),
        "warmup": "none",  # a new process keeps nothing from the last
        "files_digest": settings.digest_of_files(filter(os.path.isfile, relative)),
    }


def _check_params(solution: Solution) -> None:
    settings.check_storable(solution.params)
    if solution.told != NOTHING and not _can_be_told(solution):
        raise InputError(f"{solution.name!r} cannot be told {solution.told!r}.")
    if (solution.package, solution.method) == ("andrey", PAIR_FUNCTION):
        one_of = import_module("andrey.adapters.method").one_of
        _check_keywords(solution.params, {"method": one_of(*PAIR_METHODS)})
    elif solution.package == "andrey":
        if "threads" in solution.params:
            raise InputError("Set 'threads' for the whole campaign: all solutions share a budget.")
        method, params = METHODS[solution.method], dict(solution.params)
        if method.takes_time:
            check_parameters(lags=params.pop("lags", None))
        method.check(params)
    elif solution.file is not None:
        told = {} if solution.told == NOTHING else Experiments.for_warmup(0).as_told(solution.told)
        scripts.check_signature(solution.file, "fit", ["data"], solution.params | told)
    elif solution.command:
        _check_placeholders(solution.command, solution.params)
    else:
        _check_keywords(
            solution.params, adapter(solution.package).METHODS[solution.method].keywords
        )


def _can_be_told(solution: Solution) -> bool:
    if solution.kind == PAIR_KIND or solution.command:
        return False
    if solution.package == "andrey":
        return METHODS[solution.method].takes_environments
    return (
        bool(solution.file)
        or solution.told in adapter(solution.package).METHODS[solution.method].told
    )


def _check_keywords(params: Table, allowed: dict[str, Any]) -> None:
    """By an adapter's own rules, which need no library because they go wherever it runs."""
    for key, value in params.items():
        settings.check_known(key, allowed, "key")
        if not allowed[key].test(value):
            raise InputError(f"{key!r} must be {allowed[key].description}, not {value!r}.")


def _check_placeholders(command: tuple[str, ...], params: Table) -> None:
    used = {name for argument in command for name in PLACEHOLDER.findall(argument)}
    if taken := params.keys() & set(BUILT_IN_PLACEHOLDERS):
        raise InputError(f"A command's parameter cannot be called {min(taken)!r}.")
    for name in sorted(used):
        settings.check_known(name, [*BUILT_IN_PLACEHOLDERS, *params], "placeholder")
    for name in ["data", "out", *params]:
        if name not in used:
            raise InputError(f"The command never uses {{{name}}}.")
