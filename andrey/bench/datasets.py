"""The datasets of a campaign: simulated, published, or the user's own files."""

from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

import andrey.data
from andrey import GraphStructure
from andrey.bench import settings
from andrey.bench.settings import FLAG, NAME, Rule, Table, distinct, listed, whole
from andrey.errors import InputError, quoted
from andrey.graphs.formats import read_graph

SEEDS = distinct(whole(0))
ROWS_PER_VARIABLE = 10

_NUMBER = Rule("a number", lambda value: type(value) in (int, float))
_RANGE = Rule(
    "[lowest, highest]",
    lambda value: isinstance(value, list) and len(value) == 2 and all(map(_NUMBER.test, value)),
)
_SIMULATOR_RULES = {"degree": _NUMBER, "weights": _RANGE, "noise": NAME}
_SAMPLE_RULES = {"name": NAME, "n": distinct(whole(2)), "seeds": SEEDS}
_RULES = {
    "regime": {"regime": NAME, "d": distinct(whole(2)), **_SAMPLE_RULES, **_SIMULATOR_RULES},
    "dataset": {"dataset": NAME, "categorical": FLAG, **_SAMPLE_RULES},
    "file": {"file": NAME, "truth": NAME, "name": NAME},
}


class Sample(NamedTuple):
    values: np.ndarray  # float64, rows by columns, C order
    labels: tuple[str, ...]
    truth: GraphStructure | None
    continuous: bool


@dataclass(frozen=True)
class Dataset:
    """How to make one table. Small enough to send to a worker, which makes the table itself."""

    name: str
    d: int
    n: int
    seed: int | None  # None: the data are fixed
    regime: str | None = None
    published: str | None = None
    options: Table = field(default_factory=dict)
    file: Path | None = None
    truth_file: Path | None = None
    files_digest: str = ""

    def __str__(self) -> str:
        seed = "" if self.seed is None else f" seed={self.seed}"
        return f"{self.name} d={self.d} n={self.n}{seed}"

    def load(self) -> Sample:
        if self.file is not None:
            if settings.digest_of_files(_given(self.file, self.truth_file)) != self.files_digest:
                raise InputError(f"{self.file} or its truth changed while the campaign ran.")
            return _read_files(self.file, self.truth_file)
        seed = self.seed or 0
        if self.regime is not None:
            made = andrey.data.simulate(self.regime, d=self.d, n=self.n, seed=seed, **self.options)
        else:
            assert self.published is not None
            made = andrey.data.load_dataset(self.published, seed=seed, **self.options)
        return _sample(made.table, made.truth)


def parse_datasets(table: Table, default_seeds: tuple[int, ...], folder: Path) -> list[Dataset]:
    """The datasets of one [[data]] table, smallest first."""
    source = settings.only_one(table, _RULES)
    settings.check_table(table, _RULES[source], required=["d"] if source == "regime" else [])
    if source == "file":
        return [_own(table, folder)]
    seeds = listed(table["seeds"]) if "seeds" in table else default_seeds
    datasets = _simulated(table, seeds) if source == "regime" else _published(table, seeds)
    return sorted(datasets, key=lambda dataset: (dataset.d, dataset.n))


def _simulated(table: Table, seeds: tuple[int, ...]) -> list[Dataset]:
    regime: str = table["regime"]
    settings.check_known(regime, andrey.data.REGIMES, "regime")
    options = {key: table[key] for key in _SIMULATOR_RULES if key in table}
    if "weights" in options:
        options["weights"] = tuple(options["weights"])
    # The simulator judges its own options, and the fewest variables is the strictest case.
    andrey.data.simulate(regime, d=min(listed(table["d"])), n=20, seed=0, **options)
    return [
        Dataset(table.get("name", regime), d, n, seed, regime=regime, options=options)
        for d in listed(table["d"])
        for n, seed in product(listed(table.get("n", ROWS_PER_VARIABLE * d)), seeds)
    ]


def _published(table: Table, seeds: tuple[int, ...]) -> list[Dataset]:
    published: str = table["dataset"]
    settings.check_known(published, andrey.data.DATASETS, "dataset")
    name, datasets = table.get("name", published), []
    for options in [{"n": n} for n in listed(table["n"])] if "n" in table else [{}]:
        if table.get("categorical"):
            options["categorical"] = True
        one, other = (andrey.data.load_dataset(published, seed=s, **options).data for s in (0, 1))
        n, d = one.shape
        # Measured data are the same under every seed, and must not count as several datasets.
        datasets += [
            Dataset(name, d, n, seed, published=published, options=options)
            for seed in ((None,) if one.equals(other) else seeds)
        ]
    return datasets


def _own(table: Table, folder: Path) -> Dataset:
    file = folder / table["file"]
    truth_file = folder / table["truth"] if "truth" in table else None
    digest = settings.digest_of_files(_given(file, truth_file))
    n, d = _read_files(file, truth_file).values.shape
    name = table.get("name", file.stem)
    return Dataset(name, d, n, None, file=file, truth_file=truth_file, files_digest=digest)


def _given(*paths: Path | None) -> list[Path]:
    return [path for path in paths if path is not None]


def _read_files(file: Path, truth_file: Path | None) -> Sample:
    table = andrey.data.read_table(file)
    truth = None if truth_file is None else read_graph(truth_file, labels=table.names)
    if truth is not None and (unmatched := set(truth.labels) ^ set(table.names)):
        raise InputError(f"Only one of {file} and {truth_file} has {quoted(sorted(unmatched))}.")
    return _sample(table, truth)


def _sample(table: andrey.data.Table, truth: GraphStructure | None) -> Sample:
    continuous = all(levels is None for levels in table.levels)
    return Sample(np.ascontiguousarray(table.values), table.names, truth, continuous)
