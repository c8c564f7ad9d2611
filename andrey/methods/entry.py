"""The way into every method: its keywords are checked, its table is made, its plan is recorded."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

from andrey.data.selection import select
from andrey.knowledge import for_columns, with_ends
from andrey.methods.registry import METHODS, Method
from andrey.methods.series.entry import window_for, window_if_series, with_series
from andrey.methods.series.knowledge import WindowKnowledge
from andrey.parameters import COLUMN_KEYWORDS
from andrey.result import StructureOutput
from andrey.tables.conversion import as_table
from andrey.tables.table import Table

Function = TypeVar("Function", bound=Callable[..., StructureOutput])


def method(function: Function) -> Function:
    """Make a registered method's function public.

    The function is called with a `Table`, and with checked keywords less those for the table.
    `first` and `last` reach it as part of `knowledge`, which names only the table's columns.
    """
    described = METHODS[function.__name__]

    @functools.wraps(function)
    def run(data: Any, **keywords: Any) -> StructureOutput:
        choice = {key: keywords.pop(key) for key in COLUMN_KEYWORDS if key in keywords}
        described.check(keywords)
        table = select(data, **choice) if choice else as_table(data)
        described.check_rows(table.environments is not None)
        table = _in_time(described, table, keywords)
        if described.takes_knowledge:
            ends = keywords.pop("first", None), keywords.pop("last", None)
            known = with_ends(keywords.get("knowledge") or table.knowledge, *ends)
            if table.recipe is None:
                keywords["knowledge"] = known and for_columns(known, table.names, table.excluded)
            else:
                keywords["knowledge"] = WindowKnowledge(known, table)
        result = function(table, **keywords)
        if table.recipe is not None:
            result = with_series(result, table)
        chosen = result.metadata["params"]
        asked = {key: _as_stored(value, chosen.get(key)) for key, value in keywords.items()}
        asked = {key: value for key, value in asked.items() if key in chosen and value is not None}
        result.metadata["plan"] = {"steps": list(table.steps), "asked": asked}
        return result

    # Help in a notebook, and the manual, list the shared keywords one by one.
    own = [p for p in inspect.signature(function).parameters.values() if p.kind != p.VAR_KEYWORD]
    named = {parameter.name for parameter in own}
    shared = [
        inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, default=None)
        for key in (*described.keywords(), *COLUMN_KEYWORDS)
        if key not in named
    ]
    run.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
    return cast(Function, run)


def _in_time(described: Method, table: Table, keywords: dict[str, Any]) -> Table:
    """The window of a series, or else the table."""
    if table.timing is not None or table.lags or described.needs_time:
        described.check_time()
        return window_for(described, table, keywords)
    if described.takes_time and table.lags is None and table.environments is None:
        return window_if_series(described, table, keywords)
    return table


def _as_stored(asked: object, chosen: object) -> object:
    """Knowledge, a graph or a function is stored as the method recorded it."""
    if isinstance(asked, np.generic):
        return asked.item()
    return asked if isinstance(asked, str | int | float | None) else chosen
