"""The typed table that every method reads, from arrays, DataFrames and Arrow tables."""

import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from andrey.errors import InputError, quoted
from andrey.graphs.marks import MAX_NODES
from andrey.graphs.structure import default_labels

Levels = tuple[str, ...] | None


@dataclass(frozen=True, eq=False)
class Table:
    names: tuple[str, ...]
    # float64, rows by columns, NaN where missing. It may be the caller's memory: never write to it.
    values: np.ndarray
    # None for a continuous column. Any other holds positions in its levels, which all occur.
    levels: tuple[Levels, ...]
    settled: frozenset[str] = frozenset()  # columns whose type was declared, and is not in doubt

    @property
    def rows(self) -> int:
        return len(self.values)

    def take(self, columns: list[int]) -> "Table":
        names = tuple(self.names[j] for j in columns)
        levels = tuple(self.levels[j] for j in columns)
        return Table(names, self.values[:, columns], levels, self.settled)

    def take_rows(self, rows: np.ndarray) -> "Table":
        """These rows, with the same types. Levels that no longer occur are dropped."""
        values, levels = self.values[rows], list(self.levels)
        for j, known in enumerate(levels):
            if known:
                is_seen = ~np.isnan(values[:, j])
                kept, values[is_seen, j] = np.unique(values[is_seen, j], return_inverse=True)
                levels[j] = tuple(known[int(code)] for code in kept) or None
        return replace(self, values=values, levels=tuple(levels), settled=frozenset(self.names))

    def to_frame(self) -> Any:
        import pandas

        frame = pandas.DataFrame(self.values, columns=self.names, copy=False)
        if not any(self.levels):
            return frame
        return pandas.DataFrame(
            {
                name: pandas.Categorical.from_codes(column.fillna(-1).astype(int), levels)
                if levels
                else column
                for (name, column), levels in zip(frame.items(), self.levels, strict=True)
            }
        )


def as_table(data: Any) -> Table:
    """Numbers are continuous; text, Booleans and declared categories are categorical."""
    if isinstance(data, Table):
        return data
    pandas = sys.modules.get("pandas")  # whoever holds a DataFrame has imported pandas
    if pandas and isinstance(data, pandas.DataFrame):
        return _from_frame(data)
    if hasattr(data, "__arrow_c_stream__") and hasattr(data, "schema"):
        import pyarrow

        arrow = pyarrow.table(data)
        return _from_columns(_checked_names(arrow.column_names), arrow.columns, arrow.num_rows)
    if isinstance(data, np.ndarray | list | tuple):
        return _from_array(data)
    raise InputError(
        f"data must be a 2-D array, a DataFrame or an Arrow table, not {type(data).__name__}. "
        "For a file, pass andrey.data.read_table(path)."
    )


def _from_array(data: Any) -> Table:
    try:
        array = np.asanyarray(data)
    except ValueError:
        raise InputError("The rows of data differ in length.") from None
    if array.ndim != 2:
        raise InputError(f"data must have rows and columns, not the shape {array.shape}.")
    check_width(array.shape[1])
    names = default_labels(array.shape[1])
    if array.dtype.kind not in "fiu":
        return _from_columns(names, np.asarray(data, object).T, len(array))
    values = array.astype(float, copy=False)
    if type(values) is not np.ndarray:
        values = np.asarray(np.ma.filled(values, np.nan))
    return Table(names, values, (None,) * len(names))


def _from_frame(frame: Any) -> Table:
    names = _checked_names(frame.columns.tolist())
    if all(isinstance(dtype, np.dtype) and dtype.kind in "fiu" for dtype in frame.dtypes.values):
        return Table(names, frame.to_numpy(float), (None,) * len(names))
    return _from_columns(names, (column for _, column in frame.items()), len(frame))


def _from_columns(names: tuple[str, ...], columns: Iterable[Any], rows: int) -> Table:
    values = np.empty((rows, len(names)), order="F")
    levels, settled = [], set()
    for position, (name, column) in enumerate(zip(names, columns, strict=True)):
        values[:, position], column_levels, is_declared = _typed_column(name, column)
        levels.append(column_levels)
        if is_declared:
            settled.add(name)
    return Table(names, values, tuple(levels), frozenset(settled))


def _typed_column(name: str, column: Any) -> tuple[np.ndarray, Levels, bool]:
    import pyarrow
    import pyarrow.compute as compute
    from pyarrow import types

    if not isinstance(column, pyarrow.ChunkedArray):
        try:
            column = pyarrow.array(column, from_pandas=True)
        except (pyarrow.ArrowException, OverflowError, TypeError) as error:
            raise InputError(f"Column {name!r} is not all numbers or all text: {error}") from None
    kind = column.type
    numeric = (types.is_integer, types.is_floating, types.is_decimal, types.is_null)
    if any(test(kind) for test in numeric):
        return column.cast("float64", safe=False).to_numpy(zero_copy_only=False), None, False
    textual = (types.is_string, types.is_large_string, types.is_string_view)
    if any(test(kind) for test in (*textual, types.is_boolean, types.is_dictionary)):
        text = column.cast("large_string")
        levels = compute.unique(text).drop_null().sort()
        codes = compute.index_in(text, levels).cast("float64")
        return (
            codes.to_numpy(zero_copy_only=False),
            tuple(levels.to_pylist()) or None,
            types.is_dictionary(kind),
        )
    if types.is_binary(kind):
        raise InputError(f"Column {name!r} is not UTF-8 text. Save it as UTF-8, or remove it.")
    raise InputError(
        f"Column {name!r} has the type {kind}, which is neither numbers nor categories. "
        "Convert or remove it."
    )


def _checked_names(columns: Sequence[object]) -> tuple[str, ...]:
    check_width(len(columns))
    names = tuple(map(str, columns))
    if len(set(names)) < len(names):
        repeated = [name for name, count in Counter(names).items() if count > 1]
        raise InputError(f"Column names must be unique; repeated: {quoted(repeated)}.")
    return names


def check_width(columns: int) -> None:
    if not 2 <= columns <= MAX_NODES:
        raise InputError(f"A table needs from 2 to {MAX_NODES:,} columns; this has {columns:,}.")
