"""Dependence among columns that are about to become categories, which hides it."""

import math
from collections.abc import Sequence

import numpy as np

from andrey.data.audit.dependence import check_numbers, explain_indicators
from andrey.errors import InputError
from andrey.statistics.products import products_of
from andrey.tables.profile import take_with_profile
from andrey.tables.table import Table

_ROWS_SCREENED = 1000
_SPARE_ROWS = 8
_CHANCE = 1e-3


def dependent_codes(
    raw: Table, typed: Table, coded: Sequence[str], measured: list[int]
) -> list[str]:
    """`raw` has the numbers of the columns `coded`, which are categories in `typed`.

    `measured` are the columns that vary and stay numbers.
    """
    if not any(typed.levels):
        return []
    flags = [
        j
        for j, (name, levels) in enumerate(zip(typed.names, typed.levels, strict=True))
        if levels in (("0", "1"), ("false", "true")) and name not in typed.settled
    ]
    if group := _one_hot_set(typed.values, flags):
        return [explain_indicators([typed.names[j] for j in group])]
    # In a table of categories alone, one may well follow from others, as in a logic gate.
    if not measured or not coded:
        return []
    codes = [j for j, name in enumerate(raw.names) if name in coded]

    def may_be_chance(table: Table, columns: np.ndarray) -> bool:
        """Codes that hardly vary are often dependent, and do no harm as categories."""
        if any(table.names[j] not in coded for j in columns):
            return False
        values = table.values[:, columns]
        varying = (values != np.median(values, axis=0)).any(axis=1).sum()
        return bool(varying < len(columns) + _SPARE_ROWS)

    try:
        check_numbers(take_with_profile(raw, sorted(measured + codes)), may_be_chance)
    except InputError as error:
        return [str(error)]
    return []


def _one_hot_set(values: np.ndarray, flags: list[int]) -> list[int]:
    """Three or more flags of which every row has exactly one."""
    if len(flags) < 3:
        return []
    step = len(values) // _ROWS_SCREENED + 1
    screened = (values[::step, flags] == 1).astype(np.float32)
    is_exclusive = products_of(screened.T) == 0
    if is_exclusive.sum(axis=1).max() < 2:
        return []
    is_set = np.packbits(values[:, flags].T == 1, axis=1)
    sizes = np.bitwise_count(is_set).sum(axis=1)
    by_size = np.argsort(-sizes.astype(int), kind="stable")
    for seed in by_size.tolist():
        group, covered = [seed], is_set[seed].copy()
        waiting = by_size[is_exclusive[seed, by_size] & (by_size != seed)]
        while len(waiting):
            other, waiting = waiting[0], waiting[1:]
            if not (covered & is_set[other]).any():
                group.append(other)
                covered |= is_set[other]
                waiting = waiting[is_exclusive[other, waiting]]
        columns = sorted(flags[k] for k in group)
        if len(group) > 2 and 2 * sizes[group].sum() > len(values):
            # A row with a gap in the category has gaps, or zeros, in all of them.
            if sizes[group].sum() == (~np.isnan(values[:, columns]).all(axis=1)).sum():
                if not _may_fit_by_chance(sizes[group].tolist(), len(flags)):
                    return columns
    return []


def _may_fit_by_chance(sizes: list[int], flags: int) -> bool:
    """Whether, among so many independent flags, some of these sizes might cover each row once."""
    rows = sum(sizes)
    log_chance = math.lgamma(rows + 1) + math.log(math.comb(flags, len(sizes)))
    log_chance += sum(math.lgamma(rows - size + 1) - math.lgamma(rows + 1) for size in sizes)
    return log_chance > math.log(_CHANCE)
