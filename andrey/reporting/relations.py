"""How one column varies with another, as summaries of groups of rows. No single row shows."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from andrey.analysis.effects.question import levels_of
from andrey.listing import figure
from andrey.tables.table import Table

FEWEST_ROWS = 5  # in a group that is shown
_MOST_GROUPS = 8
_ROWS_PER_BIN = 20
_FEWEST_ROWS_TO_QUOTE = 20
_MOST_SHARES = 6


class Group(NamedTuple):
    label: str  # a level, or a range of values
    place: float  # its mean along a numeric column
    rows: int
    mean: float  # of the other column; or the share of the rows that have the event
    low: float  # the middle half of the other column's values, or the share's 95% interval
    high: float
    shares: tuple[float, ...]  # of each of `Relation.levels`


class Relation(NamedTuple):
    across: str  # the column whose values make the groups
    along: str  # the column that is summarised
    is_binned: bool  # the groups are ranges of a number
    event: str | None  # the level of `along` whose share is given
    levels: tuple[str, ...]  # of `along`, if it has many and none is the event
    groups: tuple[Group, ...]
    hidden: int  # how many groups are too small to show, or too many

    @property
    def limits(self) -> tuple[float, float]:
        """Of the axis for `along`. A share's starts at 0."""
        low = 0.0 if self.event is not None else min(min(g.low, g.mean) for g in self.groups)
        high = max(max(g.high, g.mean) for g in self.groups)
        return low, high if high > low else low + 1

    @property
    def extremes(self) -> tuple[Group, Group]:
        """The groups with the lowest and the highest mean, leaving aside small ones if it can."""
        large = [group for group in self.groups if group.rows >= _FEWEST_ROWS_TO_QUOTE]
        ranked = sorted(large if len(large) > 1 else self.groups, key=lambda group: group.mean)
        return ranked[0], ranked[-1]

    def height(self, value: float) -> float:
        """From 0 to 1 along that axis."""
        low, high = self.limits
        return (value - low) / (high - low)

    def offset(self, group: Group) -> float:
        """From 0 to 1 along the axis of a binned column."""
        first, last = self.groups[0].place, self.groups[-1].place
        return (group.place - first) / (last - first)


def plainest_relation(table: Table, a: str, b: str) -> Relation | None:
    """By `a`, unless that must be cut into ranges and `b` has only a few values."""
    relation = relation_of(table, a, b)
    if relation and relation.is_binned and relation.event is None:
        other = relation_of(table, b, a)
        return other if other and not other.is_binned else relation
    return relation


def relation_of(table: Table, across: str, along: str, event: str | None = None) -> Relation | None:
    """None if the rows make fewer than two groups. `event` is a level of `along`."""
    x, y = table.names.index(across), table.names.index(along)
    levels = levels_of(table, y)
    if event is None and len(levels) == 2:
        event = levels[1]
    if event is None and levels and not levels_of(table, x):
        return relation_of(table, along, across)

    is_seen = ~np.isnan(table.values[:, [x, y]]).any(axis=1)
    xs, ys = table.values[is_seen, x], table.values[is_seen, y]
    if len(xs) < 2 * FEWEST_ROWS:
        return None
    weights = np.ones(len(xs)) if table.weights is None else table.weights[is_seen]
    shown_levels: tuple[str, ...] = ()
    if event is not None:
        ys = (ys == levels.index(event)).astype(float)
    elif levels:
        ys, shown_levels = _with_rare_levels_joined(ys, levels)

    codes, labels, is_binned = _grouped(xs, levels_of(table, x))
    sizes = np.bincount(codes, minlength=len(labels))
    largest = np.argsort(-sizes, kind="stable")[:_MOST_GROUPS]
    groups = []
    for code in sorted(largest[sizes[largest] >= FEWEST_ROWS]):
        own = codes == code
        place = float(np.average(xs[own], weights=weights[own]))
        summary = _summary(ys[own], weights[own], event is not None, len(shown_levels))
        groups.append(Group(labels[code], place, int(sizes[code]), *summary))
    if len(groups) < 2:
        return None
    hidden = int(np.count_nonzero(sizes)) - len(groups)
    return Relation(across, along, is_binned, event, shown_levels, tuple(groups), hidden)


def _grouped(xs: np.ndarray, levels: tuple[str, ...]) -> tuple[np.ndarray, list[str], bool]:
    """Each row's group, the groups' labels, and whether they are ranges."""
    if levels:
        return xs.astype(int), list(levels), False
    values, codes = np.unique(xs, return_inverse=True)
    if len(values) <= _MOST_GROUPS:
        return codes, [f"{value:,.10g}" for value in values], False
    count = int(np.clip(len(xs) // _ROWS_PER_BIN, 2, _MOST_GROUPS))
    cuts = np.unique(np.quantile(xs, np.arange(1, count) / count, method="lower"))
    cuts = cuts[cuts < values[-1]] if cuts[0] < values[-1] else values[-2:-1]
    words = [figure(cut) for cut in cuts]
    middles = [f"{low} to {high}" for low, high in pairwise(words)]
    lowest = words[0] if cuts[0] == values[0] else f"up to {words[0]}"
    return cuts.searchsorted(xs), [lowest, *middles, f"over {words[-1]}"], True


def _with_rare_levels_joined(
    ys: np.ndarray, levels: tuple[str, ...]
) -> tuple[np.ndarray, tuple[str, ...]]:
    if len(levels) <= _MOST_SHARES:
        return ys, levels
    sizes = np.bincount(ys.astype(int), minlength=len(levels))
    kept = np.sort(np.argsort(-sizes, kind="stable")[: _MOST_SHARES - 1])
    codes = np.full(len(levels), len(kept))
    codes[kept] = np.arange(len(kept))
    return codes[ys.astype(int)], (*(levels[k] for k in kept), "any other")


def _summary(
    ys: np.ndarray, weights: np.ndarray, is_share: bool, levels: int
) -> tuple[float, float, float, tuple[float, ...]]:
    if levels:
        shares = np.bincount(ys.astype(int), weights, levels) / weights.sum()
        return 0.0, 0.0, 1.0, tuple(shares.tolist())
    mean = float(np.average(ys, weights=weights))
    if is_share:
        return mean, *_wilson_interval(mean, weights.sum() ** 2 / (weights @ weights)), ()
    low, high = np.quantile(ys, (0.25, 0.75), weights=weights, method="inverted_cdf").tolist()
    return mean, low, high, ()


def _wilson_interval(share: float, rows: float) -> tuple[float, float]:
    """At 95% (Wilson 1927). The textbook's has no width where all the rows of a group agree."""
    pull = 1.96**2 / rows
    middle = (share + pull / 2) / (1 + pull)
    margin = math.sqrt(pull * max(share * (1 - share), 0.0) + pull**2 / 4) / (1 + pull)
    return max(middle - margin, 0.0), min(middle + margin, 1.0)
