"""Reading a campaign file into the work it stands for."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from importlib import import_module
from pathlib import Path

from andrey.bench import settings
from andrey.bench.planning import schema
from andrey.bench.planning.datasets import DATA_FOLDER, Dataset, parse_datasets
from andrey.bench.planning.pair_sets import parse_pair_sets
from andrey.bench.planning.solutions import INHERITED, Solution, parse_solutions
from andrey.bench.settings import Table, located
from andrey.errors import InputError
from andrey.files import read_toml
from andrey.version import VERSION

FORMAT_VERSION = 1

_AXES = ("d", "n", "seeds")  # these take lists themselves, and add nothing to a name


@dataclass(frozen=True)
class Overrides:
    """Changes to a campaign for one run. What is empty or None stays as the file has it."""

    datasets: tuple[str, ...] = ()
    solutions: tuple[str, ...] = ()
    sizes: tuple[int, ...] = ()
    seeds: tuple[int, ...] = ()
    repeats: int | None = None
    threads: int | None = None
    wall_seconds: float | None = None
    no_limits: bool = False
    accuracy_only: bool = False
    data: Path | None = None  # for `pairs = "folder"`, and for paths that start with {data}


@dataclass(frozen=True)
class Campaign:
    name: str
    description: str
    threads: int
    skip_larger: bool
    bic_penalty: float
    yardstick: str
    timed: bool
    datasets: tuple[Dataset, ...]
    solutions: tuple[Solution, ...]

    def solutions_for(self, dataset: Dataset) -> list[Solution]:
        return [solution for solution in self.solutions if solution.runs_on(dataset)]

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything that bears on the results, but not when the files move."""
        return settings.digest_of(asdict(self) | {"description": None, "andrey": VERSION})


def built_in_campaigns() -> dict[str, Path]:
    folder = Path(import_module("andrey.campaigns").__path__[0])
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def load_campaign(name_or_path: str | Path, overrides: Overrides | None = None) -> Campaign:
    """Read and check a campaign. Anything wrong with it raises InputError here."""
    path = Path(name_or_path)
    if not path.suffix and len(path.parts) == 1 and not path.is_file():
        settings.check_known(path.name, built_in_campaigns(), "campaign")
        path = built_in_campaigns()[path.name]
    document = read_toml(path)
    with located(path.name):
        version = document.get("format_version")
        if type(version) is int and version > FORMAT_VERSION:
            raise InputError(f"Campaign format {version} needs a newer release of Andrey.")
        overrides = overrides or Overrides()
        keys = _override({"name": path.stem} | document, overrides)
        return _select(_build(keys, path.absolute().parent, overrides), overrides)


def _override(document: Table, overrides: Overrides) -> schema.CampaignKeys:
    given: Table = {
        "seeds": list(overrides.seeds) or None,
        "repeats": overrides.repeats,
        "threads": overrides.threads,
        "wall_seconds": overrides.wall_seconds,
        "timed": False if overrides.accuracy_only else None,
    }
    given = {key: value for key, value in given.items() if value is not None}
    keys = schema.checked(document | given, schema.CampaignKeys)
    if overrides.sizes and not any(map(_is_simulated, keys.data)):
        raise InputError("Sizes apply to simulated graphs, and this campaign has none.")
    if overrides.data and not any(map(_reads_folder, keys.data)):
        raise InputError("--data names a folder of data, and this campaign reads none.")
    limits = ["max_d", "seeds"] if overrides.no_limits else []
    keys.solutions = [_without(table, [*given, *limits]) for table in keys.solutions]
    return keys


def _is_simulated(table: Table) -> bool:
    grid = table.get("grid")
    return (
        "regime" in table or "generator" in table or (isinstance(grid, dict) and "regime" in grid)
    )


def _reads_folder(table: Table) -> bool:
    return table.get("pairs") == "folder" or str(table.get("file")).startswith(DATA_FOLDER)


def _without(table: Table, keys: Iterable[str]) -> Table:
    dropped = set(keys)
    return {key: value for key, value in table.items() if key not in dropped}


def _build(keys: schema.CampaignKeys, folder: Path, overrides: Overrides) -> Campaign:
    datasets: list[Dataset] = []
    data_names = []
    for number, table in enumerate(keys.data, 1):
        with located(f"[[data]] {number}"):
            for group in _parse_data(table, settings.listed(keys.seeds), folder, overrides):
                datasets += group
                data_names.append(group[0].name)
    solutions: list[Solution] = []
    for number, table in enumerate(keys.solutions, 1):
        with located(f"[[solutions]] {number}"):
            solutions += parse_solutions(keys.given(*INHERITED) | table, folder)
            seeded = [key for key in solutions[-1].seeds_on if not re.fullmatch(r"d=\d+", key)]
            for name in [*solutions[-1].datasets, *seeded]:
                settings.check_known(name, _names_of(datasets), "dataset")
    for noun, names in [("data", data_names), ("solutions", [s.name for s in solutions])]:
        name, count = Counter(names).most_common(1)[0]
        if count > 1:
            raise InputError(f"Two [[{noun}]] are called {name!r}. Give each its own 'name'.")
    fields = ("name", "description", "threads", "skip_larger", "bic_penalty", "yardstick", "timed")
    return Campaign(datasets=tuple(datasets), solutions=tuple(solutions), **keys.given(*fields))


def _parse_data(
    table: Table, seeds: tuple[int, ...], folder: Path, overrides: Overrides
) -> list[list[Dataset]]:
    """The datasets of one [[data]] table, at each point of its grid."""
    grid = schema.checked({"grid": table.get("grid", {})}, schema.DataGrid).grid
    settings.check_storable(grid)
    table = _without(table, ["grid"])
    params = table.get("params")
    settings.check_apart(grid, table | (params if isinstance(params, dict) else {}))
    table |= {key: grid[key] for key in _AXES if key in grid}
    if overrides.seeds:
        table.pop("seeds", None)
    data_folder = overrides.data and overrides.data.absolute()
    groups = []
    for point in settings.grid_points(_without(grid, _AXES)):
        at_point = _at_point(table, point)
        if overrides.sizes and _is_simulated(at_point):
            at_point["d"] = list(overrides.sizes)
        parse = parse_pair_sets if "pairs" in at_point else parse_datasets
        group = parse(at_point, seeds, folder, data_folder)
        family = group[0].name
        name = settings.name_at(family, point)
        groups.append([replace(one, name=name, family=family, point=point) for one in group])
    return groups


def _at_point(table: Table, point: Table) -> Table:
    """For a generator, a grid's keys are its parameters, unless they are keys of the table."""
    params = table.get("params", {})
    if "generator" not in table or not isinstance(params, dict):
        return table | point
    own = _without(point, ["standardize"])
    return table | _without(point, own) | {"params": params | own}


def _names_of(datasets: Iterable[Dataset]) -> dict[str, None]:
    return dict.fromkeys(name for dataset in datasets for name in (dataset.family, dataset.name))


def _select(campaign: Campaign, overrides: Overrides) -> Campaign:
    """Keep what was asked for, less any dataset that no solution runs on."""
    for name in overrides.datasets:
        settings.check_known(name, _names_of(campaign.datasets), "dataset")
    for name in overrides.solutions:
        settings.check_known(name, dict.fromkeys(s.family for s in campaign.solutions), "solution")
    solutions = [s for s in campaign.solutions if s.family in (overrides.solutions or [s.family])]
    datasets = [
        dataset
        for dataset in campaign.datasets
        if {dataset.name, dataset.family} & set(overrides.datasets or [dataset.name])
        and any(solution.runs_on(dataset) for solution in solutions)
    ]
    if not datasets:
        raise InputError("The solutions' limits exclude every dataset, so there is nothing to run.")
    solutions = [solution for solution in solutions if any(map(solution.runs_on, datasets))]
    return replace(campaign, datasets=tuple(datasets), solutions=tuple(solutions))
