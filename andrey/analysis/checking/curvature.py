"""Finding the edges between numbers that a straight line describes badly."""

from typing import NamedTuple

import numpy as np

from andrey.analysis.inputs import parents_by_name
from andrey.graphs.marks import Edge
from andrey.graphs.structure import GraphStructure
from andrey.tables.table import Table

_LEVEL = 0.01  # over all the edges together
_LEAST_GAIN = 0.03  # many rows make any bend significant; a smaller one misleads nobody
_SPARE_ROWS = 20
_TRIMMED = 0.02


class Bend(NamedTuple):
    edge: Edge
    gain: float  # the share of the straight line's residual variance that a cubic removes


def curved_edges(graph: GraphStructure, table: Table) -> tuple[list[Bend], int]:
    """Those edges, the most curved first, and how many edges were examined.

    A linear relation can look curved from effect to cause, so an edge without a direction counts
    only if it is curved both ways.
    """
    if (found := table.environments) is not None:  # a mixture of lines would look curved
        table = table.at_rows(np.flatnonzero(found.codes == found.sizes.argmax()))
    index, parents = {name: j for j, name in enumerate(table.names)}, parents_by_name(graph)
    edges = [e for e in graph.edges() if not any(table.levels[index[name]] for name in e[::2])]
    bends, examined = [], 0
    for edge in edges:
        a, mark, b = edge
        gains = [
            _gain(table, index[x], index[y], [index[v] for v in parents[y] if v != x], len(edges))
            for x, y in ([(a, b)] if mark == "-->" else [(a, b), (b, a)])
        ]
        if len(known := [gain for gain in gains if gain is not None]) == len(gains):
            examined += 1
            if min(known) >= _LEAST_GAIN:
                bends.append(Bend(edge, min(known)))
    return sorted(bends, key=lambda bend: -bend.gain), examined


def _gain(table: Table, x: int, y: int, given: list[int], tests: int) -> float | None:
    """What x² and x³ add to the regression of y: 0 unless significant, None if rows are too few."""
    from scipy.special import chdtrc

    values = table.values[:, [x, y, *given]]
    values = values[np.isfinite(values).all(axis=1)]
    if len(values):  # a line stays a line without the farthest x, which would decide alone
        low, high = np.quantile(values[:, 0], [_TRIMMED, 1 - _TRIMMED])
        values = values[(low <= values[:, 0]) & (values[:, 0] <= high)]
    widths = [len(table.levels[j] or ()) or 1 for j in given]
    if len(values) < sum(widths) + _SPARE_ROWS or not np.ptp(values[:, :2], axis=0).all():
        return None
    cause, effect = _standard(values[:, 0]), _standard(values[:, 1])
    others = [
        column[:, None] == np.arange(width) if table.levels[j] else _standard(column)
        for j, column, width in zip(given, values[:, 2:].T, widths, strict=True)
    ]
    straight = np.column_stack([np.ones(len(values)), cause, *others])
    targets = np.column_stack([effect, cause**2, cause**3])
    left = targets - straight @ np.linalg.lstsq(straight, targets)[0]
    residuals, powers = left[:, 0], left[:, 1:]
    # Wooldridge's (1990) score test, which allows for noise of uneven size.
    statistic = _explained(powers * residuals[:, None], np.ones(len(values)))
    if chdtrc(2, statistic) > _LEVEL / tests:
        return 0.0
    return _explained(powers, residuals) / float(residuals @ residuals)


def _explained(columns: np.ndarray, target: np.ndarray) -> float:
    return float(target @ columns @ np.linalg.lstsq(columns, target)[0])


def _standard(column: np.ndarray) -> np.ndarray:
    scaled = (column - column.mean()) / (np.ptp(column) or 1)
    return scaled / (scaled.std() or 1)
