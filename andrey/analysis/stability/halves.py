"""Random halves of a table's rows, the same whatever the order of its rows and columns.

Drawing with replacement would repeat rows, which tests take for evidence: chance edges would
look stable. A half has no repeats, and an estimate from it strays from that of the whole table
just as far as that one strays from the truth.
"""

import zlib
from typing import NamedTuple

import numpy as np

from andrey.analysis.series.blocks import blocks_of
from andrey.statistics.bits import scramble
from andrey.tables.table import Table


class Halves(NamedTuple):
    order: np.ndarray  # the rows, in an order that their content fixes
    seed: int
    fingerprint: int  # of that content
    strata: np.ndarray | None = None  # the environment of each of `order`, which is halved too
    blocks: np.ndarray | None = None  # for a window: the unit or stretch of time of each row

    @classmethod
    def of(cls, table: Table, seed: int) -> "Halves":
        by_content, by_name = _row_keys(table)
        if table.recipe is not None:
            return cls(np.arange(table.rows), seed, int(by_content.sum()), None, blocks_of(table))
        order = np.lexsort((by_name, by_content))
        strata = None if table.environments is None else table.environments.codes[order]
        return cls(order, seed, int(by_content.sum()), strata)

    def rows(self, number: int) -> np.ndarray:
        """Numbers 2k and 2k + 1 share no row (Shah and Samworth 2013)."""
        pair, side = divmod(number, 2)
        if self.blocks is not None:
            sides = np.random.default_rng([self.seed, pair]).permutation(self.blocks.max() + 1) % 2
            return np.flatnonzero(sides[self.blocks] == side)
        size = len(self.order) // 2
        shuffled = np.random.default_rng([self.seed, pair]).permutation(len(self.order))
        if self.strata is not None:
            return self.order[np.sort(_by_stratum(shuffled, self.strata)[side : 2 * size : 2])]
        return self.order[np.sort(shuffled[side * size : (side + 1) * size])]


def _by_stratum(shuffled: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """Grouped by stratum, in the order in which the shuffle meets them, whatever their names."""
    _, first, codes = np.unique(strata[shuffled], return_index=True, return_inverse=True)
    return shuffled[first[codes].argsort(kind="stable")]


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
        plain += scramble(columns[-1])
        by_name += scramble(codes + (zlib.crc32(ascii(name).encode()) << 30))
    for column in columns:
        cells = scramble(column)
        identity = scramble(plain ^ cells).sum()  # tells this column from the others
        by_content += scramble(cells ^ identity)
    return by_content, by_name
