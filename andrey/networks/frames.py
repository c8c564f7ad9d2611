"""Between the caller's values, such as 1 or True, and a network's levels, which are text."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import compress
from typing import Any

import numpy as np

from andrey.errors import InputError, quoted
from andrey.graphs.structure import default_labels
from andrey.tables.conversion import as_arrow_table, as_table, column_table
from andrey.tables.table import Levels
from andrey.tables.types import as_categories, as_numbers
from andrey.tables.words import read_words, spelling_of


def as_frame(data: Any) -> Any:
    """A DataFrame with the caller's types. Unlike a table, it may have a single column."""
    import pandas

    if isinstance(data, pandas.Series | pandas.DataFrame):
        frame = pandas.DataFrame(data)
        frame = frame.set_axis(list(map(str, frame.columns)), axis=1)
    elif hasattr(data, "__arrow_c_stream__"):
        frame = as_arrow_table(data).to_pandas()
    elif isinstance(data, np.ndarray) and data.ndim == 2:
        frame = pandas.DataFrame(data, columns=default_labels(data.shape[1]))
    else:
        frame = as_table(data).to_frame()
    if not frame.columns.is_unique:
        repeated = frame.columns[frame.columns.duplicated()].unique()
        raise InputError(f"Column names must be unique; repeated: {quoted(repeated)}.")
    return frame


def distinct_values(column: Any) -> Any:
    """An Index of the column's declared categories, or else of the values that occur."""
    import pandas

    if isinstance(column.dtype, pandas.CategoricalDtype):
        return column.cat.categories
    return pandas.Index(column.dropna().unique())


def spellings(column: Any, values: Any) -> list[str | None]:
    """The level that a table would make of each of a column's values, or None for a gap."""
    table = as_categories(column_table(str(column.name), values.astype(column.dtype)), [0])
    levels = table.levels[0] or ()
    return [None if np.isnan(code) else levels[int(code)] for code in table.values[:, 0]]


def places_among(column: Any, values: Any, levels: Sequence[str]) -> np.ndarray:
    """Each value's position in `levels`: NaN if it marks a gap, and -1 if it is none of them."""
    by_text = {level: k for k, level in enumerate(levels)}
    by_meaning = {_meaning(level): k for k, level in enumerate(levels)}

    def place(value: object, spelt: str | None) -> float:
        if str(value) in by_text:
            return by_text[str(value)]
        if spelt is None:
            return np.nan
        return by_text[spelt] if spelt in by_text else by_meaning.get(_meaning(spelt), -1)

    return np.array(list(map(place, values, spellings(column, values))), float)


def typed_levels(levels: tuple[str, ...], column: Any) -> tuple[tuple[str, ...], Any]:
    """The levels that a network keeps of a table's, and an Index of their values in `column`.

    Declared categories keep their order, and stay even if they never occur. Without a column,
    the values are the numbers or the Booleans that all the levels spell, or else their text.
    """
    import pandas

    if column is None:
        return levels, pandas.Index(_literals(levels))
    values = distinct_values(column)
    spelt = spellings(column, values)
    if isinstance(column.dtype, pandas.CategoricalDtype):
        is_unseen = ~values.isin(column.dropna().unique())
        kept = {*levels, *compress(spelt, is_unseen)}
        if kept <= set(spelt):
            levels = tuple(dict.fromkeys(level for level in spelt if level and level in kept))
    first = {level: k for k, level in reversed(list(enumerate(spelt)))}
    if not first.keys() >= set(levels):
        return levels, pandas.Index(_literals(levels))
    return levels, values[[first[level] for level in levels]]


def coded(name: str, column: Any, levels: Levels) -> np.ndarray:
    """A column as numbers, or as positions in `levels`, with NaN for gaps."""
    import pandas

    if not levels:
        numbers = as_numbers(column_table(name, column), [0]).values[:, 0]
        if np.isinf(numbers).any():
            row = np.isinf(numbers).argmax() + 1
            raise InputError(f"Column {name!r} has an infinite value in data row {row}.")
        return numbers
    codes, values = pandas.factorize(column)
    places = places_among(column, values, levels)
    if new := values[places == -1].tolist():
        raise InputError(f"The network knows no level {quoted(new)} of {name!r}.")
    return np.append(places, np.nan)[codes]


def _literals(levels: Sequence[str]) -> list[Any]:
    if set(levels) <= {"false", "true"}:
        return [level == "true" for level in levels]
    for kind in (int, float):
        with suppress(ValueError):
            if all(spelling_of(kind(level)) == level for level in levels):
                return [kind(level) for level in levels]
    return list(levels)


def _meaning(level: str) -> str | float:
    """The same for 1 and 1.0, and for TRUE and true."""
    numbers, words = read_words([level])
    return words[0] if words else float(numbers[0])
