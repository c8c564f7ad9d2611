"""Tables from arrays, DataFrames and Arrow tables."""

import sys
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from andrey.errors import InputError
from andrey.graphs.structure import default_labels
from andrey.tables.table import Levels, Table, check_size, checked_names
from andrey.tables.words import as_levels, read_words, recode

_CELLS_AT_ONCE = 2**22
_FEW_LEVELS = 16  # looking for each is quicker than counting them all


class _ColumnType(NamedTuple):
    levels: Levels
    is_declared: bool
    order: list[str]  # the levels of an ordered categorical, from the lowest


def as_table(data: Any) -> Table:
    """Make a `Table` of an array, a DataFrame or an Arrow table.

    Numbers are continuous; text, Booleans and declared categories are categorical.

    Parameters
    ----------
    data : table
        A 2-D array, a list of rows, a DataFrame or an Arrow table. A `Table` is returned as it is.

    Returns
    -------
    Table
        What every method works on.

    Raises
    ------
    InputError
        If `data` is none of those, or its columns cannot be used.

    Examples
    --------
    >>> andrey.data.as_table([[1.5, 2.0], [0.5, 3.0], [2.5, 1.0]]).rows
    3
    """
    if isinstance(data, Table):
        return data
    pandas = sys.modules.get("pandas")  # whoever holds a DataFrame has imported pandas
    if pandas and isinstance(data, pandas.DataFrame):
        return _from_frame(data)
    if hasattr(data, "__arrow_c_stream__"):
        arrow = as_arrow_table(data)
        return from_columns(checked_names(arrow.column_names), arrow.columns, arrow.num_rows)
    if isinstance(data, np.ndarray | list | tuple):
        return _from_array(data)
    raise InputError(
        f"data must be a 2-D array, a DataFrame or an Arrow table, not {type(data).__name__}. "
        "For a file, pass andrey.data.read_table(path)."
    )


def as_arrow_table(data: Any) -> Any:
    """From whatever offers a stream of Arrow's, as polars and DuckDB do."""
    import pyarrow

    try:
        return pyarrow.table(data)
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(
            f"data must be a table with rows and columns. This {type(data).__name__} gave none: "
            f"{error}"
        ) from None


def from_columns(
    names: tuple[str, ...], columns: Iterable[Any], rows: int, decimal: str | None = None
) -> Table:
    """`decimal` settles numbers in text that could be read two ways, such as 1,234."""
    check_size(rows, len(names))
    return _filled(names, np.empty((rows, len(names)), order="F"), enumerate(columns), decimal)


def column_table(name: str, column: Any) -> Table:
    """One column, typed as it would be among others."""
    values = np.empty((len(column), 1))
    return Table((name,), values, (_fill(name, column, None, values[:, 0]).levels,))


def _from_array(data: Any) -> Table:
    try:
        array = np.asanyarray(data)
    except ValueError:
        raise InputError("The rows of data differ in length.") from None
    if array.ndim == 1 and array.dtype.names:
        names = checked_names(array.dtype.names)
        return from_columns(names, (array[name].tolist() for name in names), len(array))
    if array.ndim != 2:
        raise InputError(f"data must have rows and columns, not the shape {array.shape}.")
    check_size(*array.shape)
    names = default_labels(array.shape[1])
    if array.dtype.kind not in "fiu":
        return from_columns(names, np.asarray(data, object).T, len(array))
    values = array.astype(float, copy=False)
    if type(values) is not np.ndarray:
        values = np.asarray(np.ma.filled(values, np.nan))
    return Table(names, values, (None,) * len(names))


def _from_frame(frame: Any) -> Table:
    names = checked_names(frame.columns.tolist())
    check_size(*frame.shape)
    is_plain = type(frame.index).__name__ == "RangeIndex" and frame.index.name is None
    index = None if is_plain else frame.index
    is_number = [isinstance(dtype, np.dtype) and dtype.kind in "fiu" for dtype in frame.dtypes]
    if all(is_number):
        return Table(names, frame.to_numpy(float), (None,) * len(names), index=index)
    values, numbers = np.empty(frame.shape, order="F"), np.flatnonzero(is_number)
    # Many at once, since pandas is slow to hand out a column, but not so many as to fill memory.
    step = _CELLS_AT_ONCE // max(len(frame), 1) + 1
    for start in range(0, len(numbers), step):
        batch = numbers[start : start + step]
        values[:, batch] = frame.take(batch, axis=1).to_numpy(float)
    others = ((j, frame.iloc[:, j]) for j in range(len(names)) if not is_number[j])
    return replace(_filled(names, values, others, None), index=index)


def _filled(
    names: tuple[str, ...],
    values: np.ndarray,
    columns: Iterable[tuple[int, Any]],
    decimal: str | None,
) -> Table:
    """The table of `values`, once these columns are written at their positions."""
    levels: list[Levels] = [None] * len(names)
    settled, orders = set(), {}
    for j, column in columns:
        found = _fill(names[j], column, decimal, values[:, j])
        levels[j] = found.levels
        if found.levels and found.order:
            orders[names[j]] = tuple(level for level in found.order if level in found.levels)
        if found.is_declared:
            settled.add(names[j])
    return Table(names, values, tuple(levels), frozenset(settled), orders=orders)


def _declared_order(column: Any, arrow: Any) -> list[str]:
    """The levels of an ordered categorical, spelt as `_fill` spells them."""
    if getattr(arrow.type, "ordered", False):
        return arrow.unify_dictionaries().chunk(0).dictionary.cast("string").to_pylist()
    is_ordered = getattr(getattr(column, "dtype", None), "ordered", False)
    return list(map(str, column.dtype.categories)) if is_ordered else []


def _as_arrow(column: Any) -> Any:
    import pyarrow

    if isinstance(column, pyarrow.ChunkedArray):
        return column
    try:
        array = pyarrow.array(column, from_pandas=True)
        kind = getattr(array.type, "value_type", array.type)
        if not isinstance(kind, pyarrow.BaseExtensionType):
            return array if hasattr(array, "chunks") else pyarrow.chunked_array([array])
    except (pyarrow.ArrowException, OverflowError, TypeError):
        pass
    # Numbers beside words, periods and the intervals of `pandas.cut` are all read by their text.
    return pyarrow.chunked_array([["" if cell is None else str(cell) for cell in column]], "string")


def _fill(name: str, column: Any, decimal: str | None, out: np.ndarray) -> _ColumnType:
    """Write the column's numbers or codes."""
    categories = getattr(getattr(column, "dtype", None), "categories", None)
    # Arrow spells any other kind of level, as it does in files.
    if categories is not None and {*map(type, labels := categories.tolist())} <= {str, int}:
        return _fill_from_codes(column.array, list(map(str, labels)), out)
    arrow = _as_arrow(column)
    return _ColumnType(*_fill_from_arrow(name, arrow, decimal, out), _declared_order(column, arrow))


def _fill_from_codes(categorical: Any, words: list[str], out: np.ndarray) -> _ColumnType:
    """A categorical of pandas has -1 for a gap, and may list levels that never occur."""
    codes = categorical.codes
    if len(words) <= _FEW_LEVELS:
        used = [code for code in range(len(words)) if code in codes]
    else:
        used = np.flatnonzero(np.bincount(codes[codes >= 0])).tolist()
    meanings = np.full(len(words) + 1, np.nan)
    meanings[used], levels = as_levels([words[k] for k in used])
    meanings.take(codes, out=out, mode="wrap")
    return _ColumnType(levels, True, words if categorical.ordered else [])


def _fill_from_arrow(
    name: str, column: Any, decimal: str | None, out: np.ndarray
) -> tuple[Levels, bool]:
    """Give its levels, and whether those were declared."""
    from pyarrow import ArrowException, types

    kind = column.type
    numeric = (types.is_integer, types.is_floating, types.is_decimal, types.is_null)
    if types.is_duration(kind):
        column = column.cast("int64")
    if any(test(column.type) for test in numeric):
        _copy_numbers(column, out)
        return None, False
    try:
        encoded = _decoded(column).cast("large_string").dictionary_encode().combine_chunks()
    except ArrowException:
        raise InputError(
            f"Column {name!r} has the type {kind}, which is neither numbers nor UTF-8 text. "
            "Convert or remove it."
        ) from None
    words, is_declared = encoded.dictionary.to_pylist(), types.is_dictionary(kind)
    meanings, levels = as_levels(words) if is_declared else read_words(words, decimal)
    _copy_numbers(encoded.indices, out)
    out[:] = recode(out, meanings)
    return levels, is_declared


def _decoded(column: Any) -> Any:
    """pyarrow cannot look up codes among the string views in which polars keeps its levels."""
    import pyarrow

    if not pyarrow.types.is_dictionary(column.type):
        return column
    chunks = [chunk.dictionary.cast("large_string").take(chunk.indices) for chunk in column.chunks]
    return pyarrow.chunked_array(chunks, "large_string")


def _copy_numbers(column: Any, out: np.ndarray) -> None:
    if column.type != "float64":
        column = column.cast("float64", safe=False)
    start = 0
    for chunk in getattr(column, "chunks", [column]):
        # `to_numpy` imports pandas, which takes longer than most fits.
        part = out[start : start + len(chunk)]
        if len(chunk):
            part[:] = np.frombuffer(chunk.buffers()[1], float, len(chunk), 8 * chunk.offset)
        if chunk.null_count:
            part[np.from_dlpack(chunk.is_null().cast("uint8")) > 0] = np.nan
        start += len(chunk)
