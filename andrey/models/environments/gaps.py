"""Filling each gap with the cell of another row of its environment, by Metropolis sampling.

A drawn cell depends on another column only where the DAG already says so, so the draws add no
evidence for an absent edge.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from andrey.models.base import Families
from andrey.models.environments.design import FEWEST_ROWS, Design

# For some rows, from the filled columns: the log density of one variable given its parents.
Density = Callable[[np.ndarray, np.ndarray], np.ndarray]

_SWEEPS = 12


class Pool(NamedTuple):
    """A variable's gaps. Each draws from `seen[low : low + size]`."""

    rows: np.ndarray
    seen: np.ndarray
    low: np.ndarray
    size: np.ndarray
    log_shares: np.ndarray  # for each of `seen`: how densely such values occur among its fellows

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        return self.low + (rng.random(len(self.rows)) * self.size).astype(int)


class Donors(NamedTuple):
    seen: np.ndarray  # [variable, environment]: the cells that are no gaps
    gaps: dict[int, Pool]
    drawn: dict[int, np.ndarray]  # for each gap, a place in its pool's `seen`

    @classmethod
    def of(cls, series: np.ndarray, is_category: np.ndarray, design: Design) -> "Donors":
        """`series` has the variables by the design's rows."""
        seen, gaps = np.tile(design.sizes, (len(series), 1)), {}
        for v in np.flatnonzero(np.isnan(series.sum(axis=1))).tolist():
            seen[v] = np.add.reduceat(~np.isnan(series[v]), design.starts[:-1], dtype=int)
            gaps[v] = _pool(series[v], is_category[v], design.codes, seen[v])
        rng = np.random.default_rng(0)
        return cls(seen, gaps, {v: pool.draw(rng) for v, pool in gaps.items()})

    @property
    def scarcity(self) -> float:
        """The rows over those that a typical family has complete."""
        seen = self.seen.sum(axis=1)
        return float(seen.max() / seen.mean()) ** 3 if self.gaps else 1.0

    def fill(self, v: int, block: np.ndarray) -> np.ndarray:
        """In place, for any functions of variable v by rows."""
        if v in self.gaps:
            block[..., self.gaps[v].rows] = block[..., self.gaps[v].seen[self.drawn[v]]]
        return block

    def redrawn(
        self,
        columns: np.ndarray,
        first: np.ndarray,
        dag: Families,
        density: Callable[[int, Sequence[int]], Density],
        seed: int,
    ) -> "Donors":
        """`columns[first[v] : first[v + 1]]` are those of variable v. They are filled afresh."""
        densities: dict[int, list[Density]] = {v: [] for v in self.gaps}
        for y, parents in enumerate(dag):
            if incomplete := [v for v in (y, *parents) if v in self.gaps]:
                own = density(y, sorted(parents))
                for v in incomplete:
                    densities[v].append(own)
        rng, state = np.random.default_rng(seed), self._replace(drawn=dict(self.drawn))

        def merits(v: int, drawn: np.ndarray) -> np.ndarray:
            state.drawn[v], pool = drawn, self.gaps[v]
            state.fill(v, columns[first[v] : first[v + 1]])
            return sum(own(columns, pool.rows) for own in densities[v]) - pool.log_shares[drawn]

        for _ in range(_SWEEPS):
            for v, pool in self.gaps.items():
                old, new = state.drawn[v], pool.draw(rng)
                is_taken = merits(v, old) - merits(v, new) < rng.exponential(size=len(old))
                state.drawn[v] = np.where(is_taken, new, old)
                state.fill(v, columns[first[v] : first[v + 1]])
        return state


def _pool(values: np.ndarray, is_category: bool, codes: np.ndarray, counts: np.ndarray) -> Pool:
    """An environment that has hardly a value draws from all rows, which follow the others."""
    rows, seen = np.flatnonzero(np.isnan(values)), np.flatnonzero(~np.isnan(values))
    groups = [*np.split(seen, counts.cumsum()[:-1]), seen]
    sizes = np.append(counts, len(seen))
    group = np.where(counts < FEWEST_ROWS, len(counts), np.arange(len(counts)))[codes[rows]]
    shares = [_log_shares(values[own], is_category) for own in groups if len(own)]
    lows = sizes.cumsum() - sizes
    return Pool(rows, np.concatenate(groups), lows[group], sizes[group], np.concatenate(shares))


def _log_shares(values: np.ndarray, is_category: bool) -> np.ndarray:
    if is_category:
        _, places, sizes = np.unique(values, return_inverse=True, return_counts=True)
        return np.log(sizes)[places]
    return -0.5 * np.minimum(((values - values.mean()) / (values.std() or 1)) ** 2, 9)
