"""How strongly two columns of any type go together."""

import numpy as np

from andrey.tables.table import Table


def shared_variance(table: Table, a: int, b: int) -> float:
    """From 0 to 1, in the rows that have both: r², the correlation ratio or Cramér's V²."""
    if table.levels[b] and not table.levels[a]:
        a, b = b, a
    values = table.values[:, [a, b]]
    values = values[~np.isnan(values).any(axis=1)]
    if len(values) < 2 or not np.ptp(values, axis=0).all():
        return 0.0
    x, y = ((values - values[0]) / np.ptp(values, axis=0)).T
    if not table.levels[a]:
        return float(np.corrcoef(x, y)[0, 1] ** 2)
    _, x, x_sizes = np.unique(x, return_inverse=True, return_counts=True)
    if not table.levels[b]:
        return float((np.bincount(x, y - y.mean()) ** 2 / x_sizes).sum() / (y.var() * len(y)))
    _, y, y_sizes = np.unique(y, return_inverse=True, return_counts=True)
    _, first, sizes = np.unique(x * len(y_sizes) + y, return_index=True, return_counts=True)
    contingency = (sizes**2 / (x_sizes[x[first]] * y_sizes[y[first]])).sum() - 1
    return float(contingency / (min(len(x_sizes), len(y_sizes)) - 1))
