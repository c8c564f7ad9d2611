"""The environments as a search sees them: their rows, what is said of them, what a change costs."""

import math
from typing import NamedTuple

import numpy as np

from andrey.models.problem import Problem
from andrey.scores.changes import CHANGED, KINDS, RESCALED, SAME, SET, SHIFTED

FEWEST_ROWS = 5  # in which a spread can be told
_CONTROLS = ("control", "ctrl", "baseline", "reference", "obs", "none", "untreated", "wt")
_BEYOND_CHANCE = 4.0  # with it, about one table in thirty has a target that is only chance
_FOR_THE_FIRST = 1.0  # of two environments that differ, the other is then the changed one
_DOUBT = 2.0  # a change that goes against the named targets costs this many times as much


class Design(NamedTuple):
    """The environments are in order of their claim to be the usual one."""

    names: tuple[str, ...]
    rows: np.ndarray  # those of the table, grouped by environment
    starts: np.ndarray  # where each environment starts in `rows`, and then the end
    is_named: np.ndarray  # per environment: its targets are given
    is_target: np.ndarray  # [variable, environment], as given

    @classmethod
    def of(cls, problem: Problem) -> "Design":
        found = problem.table.environments
        assert found is not None
        sizes = found.sizes

        def claim(e: int) -> tuple[bool, int, bool, str]:
            name = found.names[e]
            is_control = name.lower().startswith(_CONTROLS)
            return found.targets.get(name) != (), -sizes[e], not is_control, name

        order = sorted(range(len(sizes)), key=claim)
        names = tuple(found.names[e] for e in order)
        number = {name: v for v, name in enumerate(problem.names())}
        is_target = np.zeros((len(number), len(names)), bool)
        for e, name in enumerate(names):
            is_target[[number[v] for v in found.targets.get(name, ()) if v in number], e] = True
        rows = np.argsort(order)[found.codes].argsort(kind="stable")
        is_named = np.array([name in found.targets for name in names])
        return cls(names, rows, np.append(0, sizes[order].cumsum()), is_named, is_target)

    @property
    def sizes(self) -> np.ndarray:
        return np.diff(self.starts)

    @property
    def codes(self) -> np.ndarray:
        """The environment of each of `rows`."""
        return np.repeat(np.arange(len(self.names)), self.sizes)

    @property
    def price(self) -> float:
        """Of a shift. It grows with the number of places where one could be found."""
        return 2 * math.log(max(self.is_target.size, 2)) + _BEYOND_CHANCE

    def fixed_prices(self) -> np.ndarray:
        """`[variable, kind, environment]`, where exactly the named targets are set."""
        prices = np.full((len(self.is_target), len(KINDS), len(self.names)), np.inf)
        prices[:, SAME][~self.is_target] = prices[:, SET][self.is_target] = 0.0
        return prices

    def prices(self, seen: np.ndarray, unsteadiness: np.ndarray | float = 1.0) -> np.ndarray:
        """The same, where the data may overrule what is named.

        `seen[variable, environment]` counts the cells that are no gaps. A variable's `unsteadiness`
        says how much more its variance strays than that of Gaussian noise would.
        """
        shift = self.price * np.where(self.is_named, _DOUBT, 1.0) * self.sizes / np.maximum(seen, 1)
        shift[:, 0] += _FOR_THE_FIRST
        spread = (shift + _BEYOND_CHANCE) * (1 + 3 / np.maximum(seen, 1))
        spread *= np.reshape(unsteadiness, (-1, 1))
        spread[seen < FEWEST_ROWS] = shift[seen == 0] = np.inf
        prices = self.fixed_prices()
        # Where there is no parent to ignore, the data cannot show that a variable was set.
        usual = {SHIFTED: shift, RESCALED: spread, SET: spread + 0.5, CHANGED: shift}
        for kind, price in usual.items():
            against_set = 0.0 if kind == SET else price / _DOUBT + _BEYOND_CHANCE
            prices[:, kind] = np.where(self.is_target, against_set, price)
        prices[:, SAME] = np.where(self.is_target, shift / _DOUBT, 0.0)
        # Rows that lack a variable follow its usual equation, so some that have it must too.
        for v in np.flatnonzero((seen == 0).any(axis=1)).tolist():
            for e in np.flatnonzero((seen[v] > 0) & ~self.is_target[v])[:1]:
                prices[v, SAME + 1 :, e] = np.inf
        return prices
