"""Dependence among columns that are about to become categories, which hides it."""

from collections.abc import Sequence

import numpy as np

from andrey.data.audit.dependence import check_numbers, explain_indicators
from andrey.errors import InputError
from andrey.tables.table import Table

_ROWS_SCREENED = 1000


def dependent_codes(raw: Table, typed: Table, coded: Sequence[str]) -> list[str]:
    """`raw` has the numbers of the columns `coded`, which are categories in `typed`."""
    if not any(typed.levels):
        return []
    flags = [
        j
        for j, (name, levels) in enumerate(zip(typed.names, typed.levels, strict=True))
        if levels in (("0", "1"), ("false", "true")) and name not in typed.settled
    ]
    if group := _one_hot_set(typed.values, flags):
        return [explain_indicators([typed.names[j] for j in group])]
    measured = [
        j for j, levels in enumerate(typed.levels) if not levels and np.ptp(typed.values[:, j]) != 0
    ]
    # In a table of categories alone, one may well follow from others, as in a logic gate.
    if not measured or not coded:
        return []
    codes = [j for j, name in enumerate(raw.names) if name in coded]
    try:
        check_numbers(raw.take(sorted(measured + codes)))
    except InputError as error:
        return [str(error)]
    return []


def _one_hot_set(values: np.ndarray, flags: list[int]) -> list[int]:
    """Three or more flags of which every row has exactly one."""
    if len(flags) < 3:
        return []
    step = len(values) // _ROWS_SCREENED + 1
    screened = (values[::step, flags] == 1).astype(np.float32)
    is_exclusive = screened.T @ screened == 0
    if is_exclusive.sum(axis=1).max() < 2:
        return []
    is_set = np.packbits(values[:, flags].T == 1, axis=1)
    sizes = np.bitwise_count(is_set).sum(axis=1)
    by_size = np.argsort(-sizes.astype(int), kind="stable")
    for seed in by_size.tolist():
        group, covered = [seed], is_set[seed].copy()
        for other in by_size[is_exclusive[seed, by_size]].tolist():
            if other != seed and not (covered & is_set[other]).any():
                group.append(other)
                covered |= is_set[other]
        columns = sorted(flags[k] for k in group)
        if len(group) > 2 and 2 * sizes[group].sum() > len(values):
            # A row with a gap in the category has gaps, or zeros, in all of them.
            if sizes[group].sum() == (~np.isnan(values[:, columns]).all(axis=1)).sum():
                return columns
    return []
