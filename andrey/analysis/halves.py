"""Random halves of a table's rows, the same whatever the order of its rows and columns.

Drawing with replacement would repeat rows, which tests take for evidence: chance edges would
look stable. A half has no repeats, and an estimate from it strays from that of the whole table
just as far as that one strays from the truth.
"""

import zlib
from typing import NamedTuple

import numpy as np

from andrey.data.table import Table


class Halves(NamedTuple):
    order: np.ndarray  # the rows, in an order that their content fixes
    seed: int
    fingerprint: int  # of that content

    @classmethod
    def of(cls, table: Table, seed: int) -> "Halves":
        by_content, by_name = _row_keys(table)
        return cls(np.lexsort((by_name, by_content)), seed, int(by_content.sum()))

    def rows(self, number: int) -> np.ndarray:
        """Numbers 2k and 2k + 1 share no row (Shah and Samworth 2013)."""
        pair, side = divmod(number, 2)
        size = len(self.order) // 2
        shuffled = np.random.default_rng([self.seed, pair]).permutation(len(self.order))
        return self.order[np.sort(shuffled[side * size : (side + 1) * size])]


def _row_keys(table: Table) -> tuple[np.ndarray, np.ndarray]:
    """Two hashes of each row. The first knows no unit, and no name of a column or a level.

    The second settles what symmetric columns or equally common levels leave tied.
    """
    plain, by_content, by_name = np.zeros((3, len(table.values)), np.uint64)
    columns = []
    for name, values, levels in zip(table.names, table.values.T, table.levels, strict=True):
        distinct, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
        is_seen = ~np.isnan(distinct)
        from_median = np.abs(2 * counts.cumsum() - counts - counts[is_seen].sum())
        traits = np.where(is_seen, 1 + (counts if levels else from_median), 0)
        columns.append(traits.astype(np.uint32)[codes])
        plain += _scramble(columns[-1])
        by_name += _scramble(codes + (zlib.crc32(ascii(name).encode()) << 30))
    for column in columns:
        cells = _scramble(column)
        identity = _scramble(plain ^ cells).sum()  # tells this column from the others
        by_content += _scramble(cells ^ identity)
    return by_content, by_name


def _scramble(numbers: np.ndarray) -> np.ndarray:
    """The output function of the generator SplitMix64."""
    mixed = numbers.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return mixed ^ (mixed >> np.uint64(31))
