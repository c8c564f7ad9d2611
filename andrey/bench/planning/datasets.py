"""The datasets of a campaign: simulated, published, or from the user's generator or files."""

import glob
import re
import threading
import zlib
from dataclasses import dataclass, field, replace
from importlib import import_module
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import andrey.data
from andrey import GraphStructure
from andrey.bench import settings
from andrey.bench.planning import schema, scripts
from andrey.bench.planning.experiments import Experiments
from andrey.bench.settings import Table, listed
from andrey.datasets.packaged import MEASURED
from andrey.errors import InputError, quoted
from andrey.graphs.formats import read_graph
from andrey.graphs.lags import past_of, series_names
from andrey.tables.table import check_size

ROWS_PER_VARIABLE = 10
DATA_FOLDER = "{data}/"  # at the start of a path, stands for the folder that --data names
SOURCES = ("regime", "dataset", "file", "generator")

_TRIAL_VARIABLES = 100  # enough for the simulator to judge its options
_one_generator_at_a_time = threading.Lock()  # it may use NumPy's global random state


class Sample(NamedTuple):
    values: np.ndarray  # float64, rows by columns, C order
    labels: tuple[str, ...]
    truth: GraphStructure | None
    continuous: bool
    experiments: Experiments | None = None


@dataclass(frozen=True)
class Dataset:
    """How to make one table. Small enough to send to a worker, which makes the table itself."""

    name: str
    d: int
    n: int
    seed: int | None  # None: the data are fixed
    family: str = ""  # the name before a grid's values were added to it
    point: Table = field(default_factory=dict)  # those values
    regime: str | None = None
    published: str | None = None
    generator: Path | None = None
    options: Table = field(default_factory=dict)
    standardize: bool | None = None  # None: as the source gives them
    file: Path | None = None
    truth_file: Path | None = None
    files_digest: str = ""
    lacks_folder: bool = False

    def __str__(self) -> str:
        size = "(needs --data DIR)" if self.lacks_folder else f"d={self.d} n={self.n}"
        seed = "" if self.seed is None else f" seed={self.seed}"
        return f"{self.name} {size}{seed}"

    @property
    def digest(self) -> str:
        """Of what makes these data, other than their size and seed."""
        options = {key: value for key, value in self.options.items() if key != "n"}
        sources = [self.regime, self.published, self.files_digest]
        return settings.digest_of([sources, options, self.standardize])

    def load(self) -> Sample:
        paths = _given(self.generator, self.file, self.truth_file)
        if paths and settings.digest_of_files(paths) != self.files_digest:
            raise InputError(f"{' or '.join(map(str, paths))} changed while the campaign ran.")
        table, truth = self._make()
        values = np.array(table.values, order="C")
        is_number = np.array([levels is None for levels in table.levels])
        if self.standardize:
            numbers = values[:, is_number]
            deviations = np.nanstd(numbers, axis=0)
            centred = numbers - np.nanmean(numbers, axis=0)
            values[:, is_number] = centred / np.where(deviations > 0, deviations, 1)
        return Sample(values, table.names, truth, bool(is_number.all()), Experiments.of(table))

    def _make(self) -> tuple[andrey.data.Table, GraphStructure | None]:
        seed = self.seed or 0
        if self.file is not None:
            return _read_files(self.file, self.truth_file, **self.options)
        if self.generator is not None:
            return _generate(self.generator, self.d, self.n, seed, self.options)
        if self.regime is not None:
            made = andrey.data.simulate(self.regime, d=self.d, n=self.n, seed=seed, **self.options)
        else:
            assert self.published is not None
            made = andrey.data.load_dataset(self.published, seed=seed, **self.options)
        if self.standardize is False and made.scales is not None:
            return replace(made.table, values=made.table.values * made.scales), made.truth
        return _without_roles(made), made.truth


def _without_roles(made: andrey.data.Dataset) -> andrey.data.Table:
    if made.environment is None:
        return made.table
    return andrey.data.select(made.table, environment=made.environment, targets=made.targets)


def parse_datasets(
    table: Table, seeds: tuple[int, ...], folder: Path, data_folder: Path | None
) -> list[Dataset]:
    """The datasets of one [[data]] table that has no grid, smallest first."""
    source = settings.only_one(table, SOURCES)
    if source == "regime":
        datasets = _simulated(schema.checked(table, schema.RegimeKeys), seeds)
    elif source == "generator":
        datasets = _generated(schema.checked(table, schema.GeneratorKeys), seeds, folder)
    elif source == "dataset":
        datasets = _published(schema.checked(table, schema.PublishedKeys), seeds)
    else:
        datasets = _own(schema.checked(table, schema.FileKeys), folder, data_folder)
    return sorted(datasets, key=lambda dataset: (dataset.d, dataset.n))


def _simulated(keys: schema.RegimeKeys, seeds: tuple[int, ...]) -> list[Dataset]:
    settings.check_known(keys.regime, andrey.data.REGIMES, "regime")
    options = keys.given("degree", "weights", "noise")
    # The simulator judges its own options, and the fewest variables is the strictest case.
    fewest = min(listed(keys.d))
    d = min(fewest, _TRIAL_VARIABLES) if keys.degree is None else fewest
    andrey.data.simulate(keys.regime, d=d, n=20, seed=0, **options)
    base = Dataset(
        keys.name or keys.regime,
        0,
        0,
        None,
        regime=keys.regime,
        options=options,
        standardize=keys.standardize,
    )
    return _at_each_size(base, keys, seeds)


def _generated(keys: schema.GeneratorKeys, seeds: tuple[int, ...], folder: Path) -> list[Dataset]:
    file = folder / keys.generator
    settings.check_storable(keys.params)
    scripts.check_signature(file, "simulate", ["d", "n", "seed"], keys.params)
    base = Dataset(
        keys.name or file.stem,
        d=0,
        n=0,
        seed=None,
        generator=file,
        options=keys.params,
        standardize=keys.standardize,
        files_digest=settings.digest_of_files([file]),
    )
    return _at_each_size(base, keys, seeds)


def _at_each_size(
    base: Dataset, keys: schema.RegimeKeys | schema.GeneratorKeys, seeds: tuple[int, ...]
) -> list[Dataset]:
    return [
        replace(base, d=d, n=n, seed=seed)
        for d in listed(keys.d)
        for n, seed in product(listed(keys.n, [ROWS_PER_VARIABLE * d]), listed(keys.seeds, seeds))
    ]


def _generate(
    file: Path, d: int, n: int, seed: int, params: Table
) -> tuple[andrey.data.Table, GraphStructure]:
    with _one_generator_at_a_time:
        made = scripts.call(file, "simulate", d, n, seed, **params)
    try:
        if not isinstance(made, tuple | list) or len(made) != 2:
            raise InputError(f"It returned a {type(made).__name__}.")
        table, truth = andrey.data.as_table(made[0]), made[1]
        if not isinstance(truth, GraphStructure):
            marks = import_module("andrey.adapters.marks").from_adjacency(truth)
            truth = GraphStructure.from_numpy(marks, kind=None, labels=table.names)
        _check_names(table, truth)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"simulate() in {file} must return the data and a matrix of their true graph. {error}"
        ) from None
    return table, truth


def _published(keys: schema.PublishedKeys, seeds: tuple[int, ...]) -> list[Dataset]:
    settings.check_known(keys.dataset, andrey.data.DATASETS, "dataset")
    base = Dataset(keys.name or keys.dataset, 0, 0, None, published=keys.dataset)
    base, datasets = replace(base, standardize=keys.standardize), []
    kind: Table = {"categorical": True} if keys.categorical else {}
    usual_rows, d = _without_roles(andrey.data.load_dataset(keys.dataset, **kind)).values.shape
    is_measured = keys.dataset in MEASURED and not keys.categorical
    for rows in listed(keys.n, [None]):
        n, options = rows or usual_rows, ({"n": rows} if rows else {}) | kind
        check_size(n, d)
        if is_measured:
            andrey.data.load_dataset(keys.dataset, n=n)  # it refuses more rows than there are
        # Measured data are the same under every seed, and must not count as several datasets.
        own_seeds = (None,) if is_measured and n == usual_rows else listed(keys.seeds, seeds)
        datasets += [replace(base, d=d, n=n, seed=seed, options=options) for seed in own_seeds]
    return datasets


def _own(keys: schema.FileKeys, folder: Path, data_folder: Path | None) -> list[Dataset]:
    name = keys.name or Path(keys.file.replace("*", "")).stem.strip("._- ") or "files"
    if data_folder is None and keys.file.startswith(DATA_FOLDER):
        return [Dataset(name, 0, 0, None, lacks_folder=True)]

    def locate(path: str) -> Path:
        if data_folder is not None and path.startswith(DATA_FOLDER):
            return data_folder / path.removeprefix(DATA_FOLDER)
        return folder / path

    options: Table = {"exclude": listed(keys.exclude)} if keys.exclude else {}
    options |= keys.given("environment", "targets")
    base = Dataset(name, 0, 0, None, options=options, standardize=keys.standardize)
    replicates: dict[int | None, str] = {None: "*"}
    if "*" in keys.file and not locate(keys.file).is_file():
        replicates = _replicates(locate(keys.file))
    datasets = []
    for seed, part in replicates.items():
        file = locate(keys.file.replace("*", part))
        truth = locate(keys.truth.replace("*", part)) if keys.truth else None
        digest = settings.digest_of_files(_given(file, truth))
        n, d = _read_files(file, truth, **options)[0].values.shape
        datasets.append(
            replace(base, d=d, n=n, seed=seed, file=file, truth_file=truth, files_digest=digest)
        )
    return datasets


def _replicates(pattern: Path) -> dict[int | None, str]:
    """What the star stands for in each file, by a seed that further files will not change."""
    before, _, after = str(pattern).rpartition("*")
    paths = sorted(glob.glob(f"{glob.escape(before)}*{glob.escape(after)}"))
    if not paths:
        raise InputError(f"No file matches {pattern}. A pattern has one star.")
    parts: dict[int | None, str] = {}
    for path in paths:
        part = path.removeprefix(before).removesuffix(after)
        seed = int(part) if re.fullmatch(r"[0-9]{1,15}", part) else zlib.crc32(part.encode())
        if seed in parts:
            raise InputError(
                f"{parts[seed]!r} and {part!r} number the same replicate of {pattern}."
            )
        parts[seed] = part
    return parts


def _given(*paths: Path | None) -> list[Path]:
    return [path for path in paths if path is not None]


def _read_files(
    file: Path, truth_file: Path | None, exclude: tuple[str, ...] = (), **roles: Any
) -> tuple[andrey.data.Table, GraphStructure | None]:
    table = andrey.data.read_table(file)
    for name in exclude:
        settings.check_known(name, table.names, "column")
    table = table.take([i for i, name in enumerate(table.names) if name not in exclude])
    if roles:
        table = andrey.data.select(table, **roles)
    if truth_file is None:
        return table, None
    past = [v for v in past_of(read_graph(truth_file).labels) if v not in table.names]
    truth = read_graph(truth_file, labels=[*table.names, *past])
    with settings.located(f"{file} and {truth_file}"):
        _check_names(table, truth)
    return table, truth


def _check_names(table: andrey.data.Table, truth: GraphStructure) -> None:
    if unmatched := set(series_names(truth.labels)) ^ set(series_names(table.names)):
        raise InputError(f"Only one of the table and its truth has {quoted(sorted(unmatched))}.")
