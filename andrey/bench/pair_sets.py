"""A campaign's sets of labelled cause-effect pairs: simulated, or read from a folder."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from andrey.bench import settings
from andrey.bench.datasets import SEEDS, Dataset
from andrey.bench.settings import NAME, Rule, Table, choice, distinct, listed, whole
from andrey.errors import InputError
from andrey.files import read_text
from andrey.pairs.cases import BACKWARD, FORWARD
from andrey.pairs.inputs import FEWEST_ROWS, pair_of_series
from andrey.pairs.simulation import LabelledPair, simulate_pairs
from andrey.pairs.variable import Variable

INDEX_FILE = "pairmeta.txt"

_LISTS = dict.fromkeys(["cases", "mechanisms", "noises"], distinct(NAME))
_SHARE = Rule("a share from 0 to 1", lambda value: type(value) in (int, float) and 0 <= value <= 1)
_SOURCE = {"pairs": choice("simulated", "folder")}
_COMMON_RULES = {**_SOURCE, "name": NAME, "seeds": SEEDS}
_GENERATOR_RULES = {"count": whole(1), "min_n": whole(FEWEST_ROWS), "messy": _SHARE, **_LISTS}
_RULES = {
    "simulated": {**_COMMON_RULES, "n": distinct(whole(FEWEST_ROWS)), **_GENERATOR_RULES},
    "folder": {**_COMMON_RULES, "folder": NAME, "max_n": whole(FEWEST_ROWS)},
}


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

    is_simulated: bool = True
    folder: Path | None = None

    def __str__(self) -> str:
        if self.lacks_folder:
            return f"{self.name} (needs --data DIR) seed={self.seed}"
        return f"{self.name} n={self.n} seed={self.seed}"

    @property
    def lacks_folder(self) -> bool:
        return not self.is_simulated and self.folder is None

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


def parse_pair_sets(table: Table, default_seeds: tuple[int, ...], folder: Path) -> list[Dataset]:
    """The sets of one [[data]] table that has the key `pairs`, smallest first."""
    settings.check_table({"pairs": table["pairs"]}, _SOURCE)
    is_simulated = table["pairs"] == "simulated"
    settings.check_table(table, _RULES[table["pairs"]], ["count"] if is_simulated else [])
    name: str = table.get("name") or table["pairs"]
    base = PairSet(name, 2, 0, None, is_simulated=is_simulated)
    if is_simulated:
        options = {key: table[key] for key in _GENERATOR_RULES if key in table}
        options |= {key: listed(table[key]) for key in _LISTS if key in table}
        base, sizes = replace(base, options=options), sorted(listed(table.get("n", 1000)))
        simulate_pairs(n=sizes[0], **options)  # it checks its options, and draws nothing yet
    elif "folder" in table:
        place = folder / table["folder"]
        entries = _read_index(place)
        base = replace(base, folder=place, files_digest=_digest(place, entries))
        longest = max(len(_read_pair(entry).x) for entry in entries)
        sizes = [min(longest, table.get("max_n", longest))]
    else:
        sizes = [0]
    seeds = listed(table["seeds"]) if "seeds" in table else default_seeds
    return [replace(base, n=n, seed=seed) for n in sizes for seed in seeds]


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
