"""Sampling weights, for the statistics that can only count whole rows."""

from dataclasses import replace

import numpy as np

from andrey.tables.table import Table, check_size

_MOST_COPIES = 16  # of a row of mean weight
_ROUNDING = 0.01  # of the weights, as a share of their mean


def repeated(table: Table) -> Table:
    """The table without weights, each row repeated in proportion to its own.

    Its frequencies are the weighted ones, but it is worth only the `effective_rows` of `table`.
    """
    if table.weights is None:
        return table
    shares = table.weights / table.weights.mean()
    for mean in range(1, _MOST_COPIES + 1):
        copies = np.rint(mean * shares)
        if np.sqrt(np.mean((copies / mean - shares) ** 2)) < _ROUNDING:
            break
    # Every level must still occur.
    copies = np.maximum(copies, 1).astype(int)
    check_size(int(copies.sum()), len(table.names))
    return replace(table, values=np.repeat(table.values, copies, axis=0), weights=None)
