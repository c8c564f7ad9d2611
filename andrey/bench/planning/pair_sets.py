"""A campaign's sets of labelled cause-effect pairs: simulated, or read from a folder."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from andrey.bench import settings
from andrey.bench.planning import schema
from andrey.bench.planning.datasets import Dataset
from andrey.bench.settings import Table, listed
from andrey.errors import InputError
from andrey.files import read_text
from andrey.pairs.cases import BACKWARD, FORWARD
from andrey.pairs.inputs import pair_of_series
from andrey.pairs.simulation import LabelledPair, simulate_pairs
from andrey.pairs.variable import Variable

INDEX_FILE = "pairmeta.txt"


class PairSample(NamedTuple):
    values: np.ndarray  # the pairs one under another, as columns: its number, x and y
    cases: tuple[str, ...]
    weights: np.ndarray


class _Entry(NamedTuple):
    file: Path
    columns: tuple[int, int]  # of the cause and the effect
    weight: float


@dataclass(frozen=True)
class PairSet(Dataset):
    """One fit judges all its pairs. `n` is the most rows that any of them may have."""

    folder: Path | None = None

    def __str__(self) -> str:
        return super().__str__().replace(f"d=2 n={self.n}", f"n={self.n}")

    def load_pairs(self) -> PairSample:
        """Standardised: Andrey does not mind the units, but a peer's defaults may."""
        seed = self.seed or 0
        if self.folder is None:
            pairs = list(simulate_pairs(n=self.n, seed=seed, **self.options))
        else:
            entries = _read_index(self.folder)
            if _digest(self.folder, entries) != self.files_digest:
                raise InputError(f"{self.folder} changed while the campaign ran.")
            pairs = [_shuffled(_read_pair(e), self.n, [seed, k]) for k, e in enumerate(entries)]
        blocks = [
            np.column_stack([np.full(len(p.x), k), Variable(p.x).values, Variable(p.y).values])
            for k, p in enumerate(pairs)
        ]
        cases, weights = zip(*((pair.case, pair.weight) for pair in pairs), strict=True)
        return PairSample(np.vstack(blocks), cases, np.array(weights))


def parse_pair_sets(
    table: Table, seeds: tuple[int, ...], folder: Path, data_folder: Path | None
) -> list[Dataset]:
    """The sets of one [[data]] table that has the key `pairs`, smallest first."""
    common = {key: table[key] for key in schema.PairKeys.__struct_fields__ if key in table}
    keys = schema.checked(common, schema.PairKeys)
    base = PairSet(keys.name or keys.pairs, 2, 0, None)
    if keys.pairs == "simulated":
        sets = _simulated(base, schema.checked(table, schema.SimulatedPairKeys))
    else:
        sets = [_in_folder(base, schema.checked(table, schema.PairFolderKeys), folder, data_folder)]
    return [replace(one, seed=seed) for one in sets for seed in listed(keys.seeds, seeds)]


def _simulated(base: PairSet, keys: schema.SimulatedPairKeys) -> list[PairSet]:
    options = keys.given("count", "min_n", "messy")
    options |= {k: listed(v) for k, v in keys.given("cases", "mechanisms", "noises").items()}
    sizes = sorted(listed(keys.n))
    simulate_pairs(n=sizes[0], **options)  # it checks its options, and draws nothing yet
    return [replace(base, n=n, options=options) for n in sizes]


def _in_folder(
    base: PairSet, keys: schema.PairFolderKeys, folder: Path, data_folder: Path | None
) -> PairSet:
    place = data_folder or (folder / keys.folder if keys.folder else None)
    if place is None:
        return replace(base, lacks_folder=True)
    entries = _read_index(place)
    longest = max(len(_read_pair(entry).x) for entry in entries)
    n = min(longest, keys.max_n or longest)
    return replace(base, n=n, folder=place, files_digest=_digest(place, entries))


def _read_index(folder: Path) -> list[_Entry]:
    """The pairs with one column of cause, one of effect, and a positive weight."""
    entries, index = [], folder / INDEX_FILE
    for number, line in enumerate(read_text(index).splitlines(), 1):
        if not line.strip():
            continue
        try:
            *whole_numbers, weight = line.split()
            pair, cause, last_cause, effect, last_effect = map(int, whole_numbers)
            if min(cause, effect) < 1 or not 0 <= float(weight) < np.inf:
                raise ValueError
        except ValueError:
            raise InputError(
                f"{index}, line {number}: expected a pair's number, the first and last column of "
                "its cause, the same of its effect, and a weight."
            ) from None
        if (cause, effect) == (last_cause, last_effect) and float(weight):
            file = folder / f"pair{pair:04}.txt"
            entries.append(_Entry(file, (cause - 1, effect - 1), float(weight)))
    if not entries:
        raise InputError(f"{index} lists no pair of single columns.")
    return entries


def _read_pair(entry: _Entry) -> LabelledPair:
    lines = read_text(entry.file).splitlines()
    try:
        pair = pair_of_series(*np.loadtxt(lines, usecols=entry.columns, ndmin=2).T)
    except ValueError as error:
        raise InputError(f"{entry.file}: {error}") from None
    return LabelledPair(pair.x, pair.y, FORWARD, entry.weight)


def _shuffled(pair: LabelledPair, most_rows: int, seed: list[int]) -> LabelledPair:
    """Swapped by the toss of a coin, so that naming one column gains nothing, and cut at random."""
    rng = np.random.default_rng(seed)
    is_swapped, rows = rng.random() < 0.5, rng.permutation(len(pair.x))[:most_rows]
    x, y = pair.x[rows], pair.y[rows]
    return pair._replace(x=y, y=x, case=BACKWARD) if is_swapped else pair._replace(x=x, y=y)


def _digest(folder: Path, entries: list[_Entry]) -> str:
    return settings.digest_of_files([folder / INDEX_FILE, *(entry.file for entry in entries)])
