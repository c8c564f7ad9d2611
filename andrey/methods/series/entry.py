"""From a table of series to the window that a method searches, and from its graph to a result."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import msgspec

from andrey.advice import option
from andrey.data.audit import audited
from andrey.data.series.account import notes_on, summary_of
from andrey.data.series.detection import as_found_series
from andrey.data.series.timing import has_time_index
from andrey.data.series.window import Series
from andrey.errors import InputError, quoted
from andrey.graphs.lags import depth_of, past_of
from andrey.methods.registry import Method
from andrey.models.choice import finds_codes
from andrey.notes import Topic, note
from andrey.result import StructureOutput
from andrey.tables.checks import require_continuous
from andrey.tables.table import Table


def window_for(method: Method, table: Table, keywords: Mapping[str, Any]) -> Table:
    """For a table that is a series by its user's word, or by the choice of method."""
    if table.recipe is not None:
        assert depth_of(table.names) == method.window_depth * table.recipe.lags
        return table
    if table.lags == 0:
        raise InputError(f"The method {method.name!r} is for time series, so lags cannot be 0.")
    return _window(method, table, keywords, is_told=True)


def window_if_series(method: Method, table: Table, keywords: Mapping[str, Any]) -> Table:
    """For the default, untold. Any other table comes back audited, and perhaps with a note."""
    checked = audited(table)
    is_indexed = has_time_index(table)
    if not is_indexed and not any(said.code == "serial_rows" for said in checked.notes):
        return checked
    if past_of(table.names):  # its lags were made by hand
        return checked
    try:
        found = table if is_indexed else as_found_series(table, checked)
        return checked if found is None else _window(method, found, keywords, is_told=is_indexed)
    except InputError as fault:
        return replace(checked, notes=(*checked.notes, _unusable_times(str(fault))))


def _window(method: Method, table: Table, keywords: Mapping[str, Any], *, is_told: bool) -> Table:
    takes_codes = "categorical" in method.data_types and finds_codes(_named_test(keywords))
    series = Series(table, finds_codes=takes_codes)
    rescales = not method.needs_time
    recipe = series.recipe(rescales=rescales).changed(is_told=is_told)
    if "categorical" not in method.data_types and recipe.categorical:
        used = [j for j, name in enumerate(series.table.names) if name not in recipe.left_out]
        require_continuous(series.as_given.take(used))
    window = series.window(recipe, recipe.lags * method.window_depth)
    notes = notes_on(recipe, window)
    if not rescales and (wanderers := series.wanderers(recipe)):
        notes.append(_wandering_series(wanderers))
    return replace(window, notes=(*window.notes, *notes))


def _named_test(keywords: Mapping[str, Any]) -> str | None:
    return test if isinstance(test := keywords.get("indep_test"), str) else None


def with_series(result: StructureOutput, window: Table) -> StructureOutput:
    """Record how the window was made, and speak of series where the method spoke of its nodes."""
    metadata, recipe = result.metadata, window.recipe
    metadata["series"] = {**msgspec.to_builtins(recipe), "summary": summary_of(recipe, window)}
    metadata["params"]["lags"] = recipe.lags
    if not metadata["params"].get("knowledge"):
        metadata["params"].pop("knowledge", None)
    past = past_of(window.names)
    metadata["categorical"] = [name for name in metadata["categorical"] if name not in past]
    left_out = {v: role for v, role in metadata.pop("left_out", {}).items() if v not in past}
    if left_out:
        metadata["left_out"] = left_out
    if "causal_order" in metadata:
        metadata["causal_order"] = [
            j for j in metadata["causal_order"] if window.names[j] not in past
        ]
    return result


@note(Topic.DEPENDENT_ROWS)
def _unusable_times(fault: str) -> str:
    return (
        f"The rows seem to be in time order, but were taken as independent. {fault} To go by the "
        f"order of the rows alone, give {option('lags', 'auto')} and no times."
    )


@note(Topic.DEPENDENT_ROWS)
def _wandering_series(columns: list[str]) -> str:
    return (
        f"These series grow or wander, with no level to return to: {quoted(columns, 10)}. This "
        "method reads them as they are, which can make false links. The default method reads their "
        "changes."
    )
