"""What a user may settle about a table: its columns, their types, its gaps and its rows."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from andrey.data.environments import Targets, with_environments, with_targets
from andrey.data.rows import with_counts, with_weights
from andrey.data.scales import Scales, with_scales
from andrey.data.steps import record
from andrey.errors import InputError, quoted, suggestion
from andrey.parameters import check_parameters
from andrey.tables.conversion import as_table
from andrey.tables.covariance import as_covariance
from andrey.tables.table import Levels, Table, check_size
from andrey.tables.types import as_categories, as_numbers
from andrey.tables.words import as_levels, is_number, read_words, recode, tidy

Names = Iterable[str] | None
Codes = Iterable[str | float] | str | float


def select(
    data: Any,
    *,
    columns: Names = None,
    exclude: Names = None,
    categorical: Names = None,
    continuous: Names = None,
    ordinal: Scales | None = None,
    missing: Codes | Mapping[str, Codes] | None = None,
    drop_rows: Iterable[int] | None = None,
    transform: str | None = None,
    sample_size: int | None = None,
    counts: str | None = None,
    weights: str | None = None,
    environment: str | None = None,
    targets: Targets | None = None,
    time: str | None = None,
    unit: str | None = None,
    lags: int | str | None = None,
) -> Table:
    """Choose a table's rows and columns, and say what they hold. Every method takes these keywords.

    Parameters
    ----------
    data : table
        Anything that `andrey.fit` takes.
    columns, exclude : list of str, optional
        Keep `columns`, or else all, less `exclude`.
    categorical, continuous : list of str, optional
        Take these columns as categories, or as numbers.
    ordinal : list of str or dict, optional
        The columns that are ordered scales, or a dict of each one's levels from the lowest.
    missing : list or dict, optional
        Further words or numbers that mark a gap, in every column or by column.
    drop_rows : list of int, optional
        Rows to leave out, the first being 1 as in messages.
    transform : {"rank"}, optional
        "rank" replaces each continuous column by the normal scores of its ranks.
    sample_size : int, optional
        The table is a covariance or correlation matrix of so many rows.
    counts : str, optional
        The column that says how many observations each row stands for.
    weights : str, optional
        The column of sampling weights.
    environment : str, optional
        The column that names each row's experiment, site or regime.
    targets : dict, optional
        For each environment where that is known, the columns that were set in it.
    time, unit : str, optional
        The columns that order the rows, and that name whose rows they are.
    lags : int or "auto", optional
        How many steps back causes may lie. 0 takes the rows as independent.

    Returns
    -------
    Table
        It records these steps, so that an analysis of a result can repeat them.

    Raises
    ------
    InputError
        If a name is no column, or the keywords conflict.

    Examples
    --------
    >>> data = andrey.data.load_dataset("asia", n=500).data
    >>> table = andrey.data.select(data, columns=["smoke", "lung"], drop_rows=[1, 2])
    >>> table.names, table.rows
    (('smoke', 'lung'), 498)
    """
    named = {"columns": columns, "exclude": exclude}
    named |= {"categorical": categorical, "continuous": continuous}
    columns, exclude, categorical, continuous = map(_listed, named.values())
    choice: dict[str, Any] = dict(
        zip(named, (columns, exclude, categorical, continuous), strict=True)
    )
    ordinal = ordinal if isinstance(ordinal, Mapping) else _listed(ordinal)
    choice |= {
        "ordinal": ordinal,
        "missing": missing,
        "drop_rows": drop_rows,
        "transform": transform,
    }
    choice |= {"sample_size": sample_size, "counts": counts, "weights": weights}
    choice |= {"environment": environment, "targets": targets}
    choice |= {"time": time, "unit": unit, "lags": lags}
    check_parameters(**choice)
    table = as_table(data)
    if step := record(table, choice):
        table = replace(table, steps=(*table.steps, step))
    if sample_size is not None:
        table = as_covariance(table, int(sample_size))
    if table.covariance and (
        categorical or missing is not None or drop_rows or transform or counts or weights
    ):
        raise InputError(
            "A covariance matrix has no rows to drop, weigh, rank or take as categories."
        )
    if environment is not None and (table.covariance or weights):
        raise InputError("Environments need rows of equal weight, not covariances or weights.")
    if drop_rows is not None:
        table = _without_rows(table, list(drop_rows))
    if missing is not None:
        table = _with_gaps(table, missing)
    if ordinal:
        table = with_scales(table, ordinal)
    roles = [
        table.names[j] for key in ("counts", "weights") for j in _positions(table, key, choice[key])
    ]
    if len(roles) > 1:
        raise InputError("Give counts or weights, not both.")
    regimes = [table.names[j] for j in _positions(table, "environment", environment)]
    roles += regimes
    offered = dict.fromkeys((*table.excluded, *table.names))
    if time is not None or unit is not None or lags is not None:
        from andrey.data.series.timing import with_timing

        table = with_timing(table, time, unit, lags)
        taken = offered.keys() - table.names
        columns, exclude = (v and [n for n in v if n not in taken] for v in (columns, exclude))
    kept = _positions(table, "columns", columns and [*columns, *roles]) or range(len(table.names))
    dropped = set(_positions(table, "exclude", exclude))
    to_levels = _positions(table, "categorical", categorical)
    to_numbers = _positions(table, "continuous", continuous)
    if both := [table.names[j] for j in to_levels if j in to_numbers]:
        raise InputError(f"{quoted(both)} cannot be both categorical and continuous.")
    settled = table.settled.union(table.names[j] for j in to_levels + to_numbers)
    table = replace(as_numbers(as_categories(table, to_levels), to_numbers), settled=settled)
    kept = [j for j in kept if j not in dropped or table.names[j] in roles]
    check_size(0, len(kept))
    if kept != list(range(len(table.names))):
        table = table.take(kept)
    if regimes:
        table = with_environments(table, regimes[0])
    if roles := [name for name in roles if name not in regimes]:
        table = (with_weights if counts is None else with_counts)(table, roles[0])
    if len(table.excluded) + len(table.names) < len(offered):
        remaining = set(table.names)
        table = replace(table, excluded=tuple(name for name in offered if name not in remaining))
    if targets is not None:
        table = with_targets(table, targets)
    if transform is None:
        return table

    from andrey.data.ranks import normal_scores

    return normal_scores(table)


def _listed(names: Names) -> Any:
    """An iterator is read once. What is no list of names is left for the check to refuse."""
    if isinstance(names, str):
        return [names]
    return list(map(str, names)) if isinstance(names, Iterable) else names


def _positions(table: Table, keyword: str, names: Names) -> list[int]:
    index = {name: j for j, name in enumerate(table.names)}
    wanted = [] if names is None else [names] if isinstance(names, str) else list(map(str, names))
    wanted = [name if name in index else tidy(name) for name in wanted]
    for name in wanted:
        if name not in index:
            raise InputError(f"{keyword}: there is no column {name!r}{suggestion(name, index)}.")
    return [index[name] for name in dict.fromkeys(wanted)]


def _without_rows(table: Table, numbers: list[int]) -> Table:
    if beyond := [number for number in numbers if number > table.rows]:
        raise InputError(f"drop_rows: there is no row {beyond[0]}, only {table.rows:,} rows.")
    table = table.at_rows(np.delete(np.arange(table.rows), np.array(numbers, int) - 1))
    return table.with_columns(
        {j: _read_again(table, j, set()) for j, levels in enumerate(table.levels) if levels}
    )


def _with_gaps(table: Table, missing: Codes | Mapping[str, Codes]) -> Table:
    words: list[set[str]] = [set() for _ in table.names]
    for name, codes in missing.items() if isinstance(missing, Mapping) else [(None, missing)]:
        for code in map(str, [codes] if isinstance(codes, str | float | int) else codes):
            column, _, value = code.rpartition("=")
            owner, code = (
                (column, value) if name is None and column in table.names else (name, code)
            )
            for j in range(len(words)) if owner is None else _positions(table, "missing", [owner]):
                words[j].add(tidy(code))
    changed = {}
    for j, gaps in enumerate(words):
        values, levels = (
            _read_again(table, j, gaps) if table.levels[j] else (table.values[:, j], None)
        )
        if levels is None:
            numbers = [float(word) for word in gaps if is_number(word)]
            is_gap = np.isin(values, numbers) | (np.isinf(values) & np.isinf(numbers).any())
            if not is_gap.any() and not table.levels[j]:
                continue
            values = np.where(is_gap, np.nan, values)
        changed[j] = values, levels
    return table.with_columns(changed)


def _read_again(table: Table, j: int, gaps: set[str]) -> tuple[np.ndarray, Levels]:
    """Without its strays, a column of text may turn out to be numbers."""
    codes, levels = table.values[:, j], table.levels[j] or ()
    occurs = np.bincount(codes[~np.isnan(codes)].astype(int), minlength=len(levels)) > 0
    words = [w if seen and w not in gaps else "" for w, seen in zip(levels, occurs, strict=True)]
    is_declared = table.names[j] in table.settled
    meanings, new_levels = as_levels(words, [""]) if is_declared else read_words(words)
    return recode(codes, meanings), new_levels
