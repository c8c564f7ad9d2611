"""The record of what `select` did to a table, by which later steps do the same to their data."""

import hashlib
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

import numpy as np

from andrey.errors import InputError
from andrey.tables.table import Table


def record(table: Table, choice: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords that were given for this table, as JSON can hold them."""
    step = {key: _plain(value) for key, value in choice.items() if value is not None}
    if step.get("drop_rows"):
        step["dropped"] = _digest(table, step["drop_rows"])
    return step


def still_to_do(table: Table, step: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords of a step that bear on rows or cells, and that this table has not had.

    It may be the table as it was read, the same after `select`, or new rows of the same kind.
    """
    choice: dict[str, Any] = {}
    if "sample_size" in step and table.covariance is None and len(table.values) <= len(table.names):
        choice["sample_size"] = step["sample_size"]
    if table.covariance is not None or choice:
        return choice
    if "dropped" in step and step["dropped"] == _digest(table, step["drop_rows"]):
        choice["drop_rows"] = step["drop_rows"]
    if isinstance(missing := step.get("missing"), Mapping):
        choice["missing"] = {name: codes for name, codes in missing.items() if name in table.names}
    elif missing is not None:
        choice["missing"] = missing
    if isinstance(ordinal := step.get("ordinal"), Mapping):
        choice["ordinal"] = {name: order for name, order in ordinal.items() if name in table.names}
    elif ordinal:
        choice["ordinal"] = [v for v in ordinal if {v, v.partition("=")[0]} & set(table.names)]
    for role in ("counts", "weights"):
        if step.get(role) in table.names:
            choice[role] = step[role]
    if step.get("environment") in table.names:
        choice["environment"] = step["environment"]
    elif "environment" in step and table.environments is None:
        raise InputError(
            f"The graph was fitted with the environments {step['environment']!r}, which the data "
            "lack. If these rows are of one kind, give them that column with a single name."
        )
    if table.timing is None and table.recipe is None:
        known = {*table.names, *getattr(table.index, "names", ())} - {None}
        choice |= {role: step[role] for role in ("time", "unit") if step.get(role) in known}
        choice |= {"lags": step["lags"]} if "lags" in step else {}
    if "weights" in step and "weights" not in choice and table.weights is None:
        raise InputError(
            f"The graph was fitted with the weights {step['weights']!r}, which the data lack."
        )
    return choice


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [_plain(item) for item in value]
    return int(value) if isinstance(value, Integral) else str(value)


def _digest(table: Table, numbers: list[int]) -> str:
    """Of the count of rows and the numbers in these rows, in whatever order of the columns."""
    if max(numbers) > len(table.values):
        return ""
    is_number = [levels is None for levels in table.levels]
    cells = np.sort(table.values[np.array(numbers) - 1][:, is_number], axis=1)
    return hashlib.sha256(f"{len(table.values)} {cells.tolist()}".encode()).hexdigest()[:16]
