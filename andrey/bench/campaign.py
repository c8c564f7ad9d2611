"""Reading a campaign file into the work it stands for."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from importlib import import_module
from pathlib import Path

from andrey.bench import settings
from andrey.bench.datasets import SEEDS, Dataset, parse_datasets
from andrey.bench.pair_sets import parse_pair_sets
from andrey.bench.settings import FLAG, NAME, POSITIVE, TABLES, TEXT, Table, whole
from andrey.bench.solutions import INHERITED_RULES, Solution, parse_solutions
from andrey.errors import InputError
from andrey.version import VERSION

FORMAT_VERSION = 1

_RULES = {
    "format_version": whole(1),
    "name": NAME,
    "description": TEXT,
    "seeds": SEEDS,
    "threads": whole(1),
    "skip_larger": FLAG,
    "bic_penalty": POSITIVE,
    **INHERITED_RULES,
    "data": TABLES,
    "solutions": TABLES,
}
_DEFAULTS = {
    "description": "",
    "seeds": [0, 1, 2],
    "threads": 1,
    "skip_larger": True,
    "bic_penalty": 1.0,
    "repeats": 1,
    "warmup": "small",
    "wall_seconds": 600,
    "memory_gb": 8,
}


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
    data: Path | None = None  # the folder of every `pairs = "folder"`


@dataclass(frozen=True)
class Campaign:
    name: str
    description: str
    threads: int
    skip_larger: bool
    bic_penalty: float
    datasets: tuple[Dataset, ...]
    solutions: tuple[Solution, ...]

    def solutions_for(self, dataset: Dataset) -> list[Solution]:
        return [solution for solution in self.solutions if solution.runs_on(dataset)]

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything that bears on the results, but not when the files move."""
        content = asdict(self) | {"description": None, "andrey": VERSION}
        text = json.dumps(content, sort_keys=True, default=lambda path: None)
        return hashlib.sha256(text.encode()).hexdigest()[:16]


def built_in_campaigns() -> dict[str, Path]:
    folder = Path(import_module("andrey.campaigns").__path__[0])
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def load_campaign(name_or_path: str | Path, overrides: Overrides | None = None) -> Campaign:
    """Read and check a campaign. Anything wrong with it raises InputError here."""
    path = Path(name_or_path)
    if not path.suffix and len(path.parts) == 1 and not path.is_file():
        settings.check_known(path.name, built_in_campaigns(), "campaign")
        path = built_in_campaigns()[path.name]
    document = settings.read_toml(path)
    with _located(path.name):
        version = document.get("format_version")
        if type(version) is int and version > FORMAT_VERSION:
            raise InputError(f"Campaign format {version} needs a newer release of Andrey.")
        settings.check_table(document, _RULES, required=["format_version", "data", "solutions"])
        overrides = overrides or Overrides()
        document = _DEFAULTS | {"name": path.stem} | document
        return _select(_build(_override(document, overrides), path.absolute().parent), overrides)


@contextmanager
def _located(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _override(document: Table, overrides: Overrides) -> Table:
    given: Table = {
        "seeds": list(overrides.seeds) or None,
        "repeats": overrides.repeats,
        "threads": overrides.threads,
        "wall_seconds": overrides.wall_seconds,
    }
    given = {key: value for key, value in given.items() if value is not None}
    settings.check_table(given, _RULES)
    if overrides.sizes and not any("regime" in table for table in document["data"]):
        raise InputError("Sizes apply to simulated graphs, and this campaign has none.")
    sizes = {"d": list(overrides.sizes)} if overrides.sizes else {}
    if overrides.data and not any(map(_reads_folder, document["data"])):
        raise InputError("--data names a folder of pairs, and this campaign reads none.")
    place = {"folder": str(overrides.data.absolute())} if overrides.data else {}
    limits = ["max_d", "seeds"] if overrides.no_limits else []
    data = [
        _without(table, given)
        | (sizes if "regime" in table else {})
        | (place if _reads_folder(table) else {})
        for table in document["data"]
    ]
    solutions = [_without(table, [*given, *limits]) for table in document["solutions"]]
    return document | given | {"data": data, "solutions": solutions}


def _reads_folder(table: Table) -> bool:
    return table.get("pairs") == "folder"


def _without(table: Table, keys: Iterable[str]) -> Table:
    dropped = set(keys)
    return {key: value for key, value in table.items() if key not in dropped}


def _build(document: Table, folder: Path) -> Campaign:
    datasets: list[Dataset] = []
    data_names = []
    for number, table in enumerate(document["data"], 1):
        with _located(f"[[data]] {number}"):
            parse = parse_pair_sets if "pairs" in table else parse_datasets
            datasets += parse(table, settings.listed(document["seeds"]), folder)
            data_names.append(datasets[-1].name)
    solutions: list[Solution] = []
    inherited = {key: document[key] for key in INHERITED_RULES}
    for number, table in enumerate(document["solutions"], 1):
        with _located(f"[[solutions]] {number}"):
            solutions += parse_solutions(table, inherited, folder)
            for name in solutions[-1].datasets or ():
                settings.check_known(name, data_names, "dataset")
    for noun, names in [("data", data_names), ("solutions", [s.name for s in solutions])]:
        name, count = Counter(names).most_common(1)[0]
        if count > 1:
            raise InputError(f"Two [[{noun}]] are called {name!r}. Give each its own 'name'.")
    fields = ("name", "description", "threads", "skip_larger", "bic_penalty")
    return Campaign(
        datasets=tuple(datasets),
        solutions=tuple(solutions),
        **{key: document[key] for key in fields},
    )


def _select(campaign: Campaign, overrides: Overrides) -> Campaign:
    """Keep what was asked for, less any dataset that no solution runs on."""
    for name in overrides.datasets:
        settings.check_known(name, dict.fromkeys(d.name for d in campaign.datasets), "dataset")
    for name in overrides.solutions:
        settings.check_known(name, dict.fromkeys(s.family for s in campaign.solutions), "solution")
    solutions = [s for s in campaign.solutions if s.family in (overrides.solutions or [s.family])]
    datasets = [
        dataset
        for dataset in campaign.datasets
        if dataset.name in (overrides.datasets or [dataset.name])
        and any(solution.runs_on(dataset) for solution in solutions)
    ]
    if not datasets:
        raise InputError("The solutions' limits exclude every dataset, so there is nothing to run.")
    solutions = [solution for solution in solutions if any(map(solution.runs_on, datasets))]
    return replace(campaign, datasets=tuple(datasets), solutions=tuple(solutions))
