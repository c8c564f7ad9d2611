"""An effect as a reader takes it in: one figure for each change, and why its interval is so."""

import math
from typing import NamedTuple

import numpy as np

from andrey.analysis.effects.question import FEWEST_AT_A_LEVEL, level_counts
from andrey.analysis.effects.result import Contrast, Effect, Estimate
from andrey.tables.table import Table

_ALIKE = 0.1


class Size(NamedTuple):
    """What one change of the cause does, if the cause comes first."""

    contrast: Contrast
    estimate: Estimate | None  # in the order that puts the cause earliest
    others: tuple[Estimate, ...]  # in the other orders that put it before the outcome
    rare: tuple[str, int] | None  # a level with too few rows for an estimate, and their count
    # Why the contrast's own interval reaches 0: "rows", "order", "adjustment" or "reruns".
    zero: str | None

    @property
    def is_clear(self) -> bool:
        """Whether the estimate's own interval tells its sign."""
        return self.estimate is not None and not self.estimate.low <= 0 <= self.estimate.high

    @property
    def is_clear_in_every_order(self) -> bool:
        """Of those that put the cause before the outcome."""
        found = [self.estimate, *self.others] if self.estimate else []
        return bool(found) and (all(e.low > 0 for e in found) or all(e.high < 0 for e in found))

    @property
    def depends_on_order(self) -> bool:
        """Whether another order gives a figure that a reader would not round to the same."""
        value = self.estimate.value if self.estimate else 0.0
        return any(abs(e.value - value) > _ALIKE * abs(value) for e in self.others)


class SizedEffect(NamedTuple):
    effect: Effect
    sizes: tuple[Size, ...]
    spread: float  # the deviation in the outcome that the cause's own variation makes

    @property
    def known(self) -> list[Size]:
        """Those with a figure, the largest of the clear ones first."""
        known = [(size, abs(size.estimate.value)) for size in self.sizes if size.estimate]
        return [size for size, _ in sorted(known, key=lambda e: (not e[0].is_clear, -e[1]))]

    @property
    def least_spread(self) -> float:
        """In the order that makes the largest change smallest."""
        if not (self.known and (first := self.known[0].estimate) and first.value):
            return 0.0
        return self.spread * min(abs(e.value / first.value) for e in (first, *self.known[0].others))


def sized(effect: Effect, table: Table) -> SizedEffect:
    counts = level_counts(table, effect.cause, effect.outcome)
    sizes = tuple(_size(effect, contrast, counts) for contrast in effect.contrasts)
    return SizedEffect(effect, sizes, _spread(effect, sizes, counts, table))


def _size(effect: Effect, contrast: Contrast, counts: dict[str, int]) -> Size:
    for level in (contrast.level, effect.baseline):
        if level is not None and counts[level] < FEWEST_AT_A_LEVEL:
            return Size(contrast, None, (), (level, counts[level]), None)
    fitted = [e for e in contrast.estimates if e.adjustment is not None]
    before = [e for e in fitted if e.has_path] or fitted
    if not before:
        return Size(contrast, None, (), None, None)
    estimate = min(before, key=lambda e: (_causes_assumed(e, effect.cause), abs(e.value)))
    others = tuple(e for e in fitted if e is not estimate)
    return Size(contrast, estimate, others, None, _why_zero(contrast, before))


def _causes_assumed(estimate: Estimate, cause: str) -> int:
    return min((sum(b == cause for _, b in arrows) for arrows in estimate.assuming), default=0)


def _why_zero(contrast: Contrast, before: list[Estimate]) -> str | None:
    if not (contrast.interval and contrast.interval[0] <= 0 <= contrast.interval[1]):
        return None
    if all(e.low <= 0 <= e.high for e in before):
        return "rows"
    if any(e.adjustment is None for e in contrast.estimates):
        return "order"
    ends = [end for e in contrast.estimates for end in (e.low, e.high)]
    return "adjustment" if min(ends) <= 0 <= max(ends) else "reruns"


def _spread(effect: Effect, sizes: tuple[Size, ...], counts: dict[str, int], table: Table) -> float:
    known = {size.contrast.level: size.estimate for size in sizes if size.estimate}
    if not known:
        return 0.0
    if counts:
        values = np.array([0.0, *(estimate.value for estimate in known.values())])
        rows = [counts[str(level)] for level in (effect.baseline, *known)]
        mean = np.average(values, weights=rows)
        return math.sqrt(np.average((values - mean) ** 2, weights=rows))
    if curve := known[None].curve:
        return float(np.std(np.cumsum([0.0, *(stretch.value for stretch in curve)])))
    x = table.names.index(effect.cause)
    covariance = table.covariance
    variance = np.nanvar(table.values[:, x]) if covariance is None else covariance.matrix[x, x]
    return abs(known[None].value) / effect.per * math.sqrt(variance)
