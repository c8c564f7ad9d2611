"""The variable that a report is asked about: what may bear on it, and by how much."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from andrey.analysis.effects.grounds import Grounds
from andrey.analysis.effects.question import Question, level_counts, levels_of, refuse_unusable
from andrey.analysis.effects.total import effect_in
from andrey.graphs.marks import ARROW, ENDS, Edge
from andrey.knowledge import Knowledge, comes_after
from andrey.reporting.links import Link
from andrey.reporting.sizes import SizedEffect, sized
from andrey.tables.table import Table

_FEWEST_ROWS_AT_A_BASELINE = 30


@dataclass(frozen=True, eq=False)
class Outcome:
    table: Table  # in its own units
    name: str
    levels: tuple[str, ...]
    event: str | None  # the level whose chance is meant

    @classmethod
    def of(cls, table: Table, name: str, event: Any) -> "Outcome":
        """Of many levels, and with no `event`, the commonest is meant."""
        y = table.names.index(name)
        refuse_unusable(table, y)
        levels = levels_of(table, y)
        if event is None and len(levels) > 2:
            counts = level_counts(table, name, name)
            event = max(levels, key=counts.__getitem__)
        return cls(table, name, levels, Question.of(table, name, name, None, event).event)

    @property
    def mean(self) -> float | None:
        """Or the share of the rows that have the event. None for a covariance matrix."""
        values = self.table.values[:, self.table.names.index(self.name)]
        if not (is_seen := ~np.isnan(values)).any():
            return None
        if self.event is not None:
            values = values == self.levels.index(self.event)
        weights = None if self.table.weights is None else self.table.weights[is_seen]
        return float(np.average(values[is_seen], weights=weights))

    def candidates(self, links: Sequence[Link], knowledge: Knowledge | None) -> list[str]:
        """The variables that may bear on it: the nearest first, and last those with no path."""
        names = self.table.names
        edges = [link.edge for link in links]
        distance = distances(edges, self.name)
        # Sure marks say that these are no causes, even if some open path leads back from them.
        reversed_arrows = [Edge(b, mark, a) for a, mark, b in edges if mark == "-->"]
        later = set(distances(reversed_arrows, self.name))
        later |= {b for a, mark, b in edges if a == self.name and mark in ("o->", "<->")}
        later |= {a for a, mark, b in edges if b == self.name and mark == "<->"}
        if knowledge is not None:
            is_after = comes_after(knowledge, names)[:, names.index(self.name)]
            later |= {name for name, after in zip(names, is_after, strict=True) if after}
        usable = [name for name in names if name not in later | self.table.left_out.keys()]
        return sorted(usable, key=lambda name: (distance.get(name, len(names)), name))

    def effect_of(self, cause: str, grounds: Grounds) -> SizedEffect:
        baseline = self._baseline(cause)
        found = effect_in(grounds, cause, self.name, baseline=baseline, event=self.event)
        return sized(found, self.table)

    def _baseline(self, cause: str) -> str | None:
        """The commonest level, where the first is too rare to compare the others with."""
        counts = level_counts(self.table, cause, self.name)
        if len(counts) <= 2 or next(iter(counts.values())) >= _FEWEST_ROWS_AT_A_BASELINE:
            return None
        return max(counts, key=counts.__getitem__)


def distances(edges: Sequence[Edge], end: str) -> dict[str, int]:
    """For each node with a path to `end` that no arrowhead opposes, the length of the shortest."""
    above = defaultdict(list)
    for a, mark, b in edges:
        for near, far, head in ((b, a, ENDS[mark][0]), (a, b, ENDS[mark][1])):
            if head != ARROW:
                above[near].append(far)
    distance, queue = {end: 0}, [end]
    for near in queue:
        for far in above[near]:
            if far not in distance:
                distance[far] = distance[near] + 1
                queue.append(far)
    return distance
