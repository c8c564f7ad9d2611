"""What the readers of a campaign's tables share: files, names, grids and digests."""

import hashlib
import json
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Any

import msgspec

from andrey.errors import InputError, quoted, suggestion

Table = dict[str, Any]


def listed(value: Any, default: Iterable[Any] = ()) -> tuple[Any, ...]:
    """A single value stands for a list of one."""
    if value is None:
        return tuple(default)
    return tuple(value) if isinstance(value, list) else (value,)


def check_apart(grid: Table, fixed: Table) -> None:
    if twice := grid.keys() & fixed.keys():
        raise InputError(f"{min(twice)!r} is in both 'grid' and the fixed settings.")


def grid_points(grid: Table) -> list[Table]:
    """Each combination of a grid's values. An empty grid has one point."""
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def name_at(name: str, point: Table) -> str:
    values = ", ".join(f"{key}={value}" for key, value in point.items())
    return f"{name} ({values})" if point else name


@contextmanager
def located(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def check_storable(params: Table) -> None:
    try:
        json.dumps(params, allow_nan=False)
    except (TypeError, ValueError):
        raise InputError("Parameters cannot be dates, times, inf or nan.") from None


def check_known(name: str, known: Collection[str], noun: str) -> None:
    if name not in known:
        choices = f"Known: {quoted(known, most=30)}." if known else "There are none."
        raise InputError(f"Unknown {noun} {name!r}{suggestion(name, known)}. {choices}")


def field_at_fault(error: msgspec.ValidationError) -> str:
    """The top-level field that is missing or wrong."""
    return re.findall(r"(?:at `\$\.|missing required field `)(\w+)", str(error))[-1]


def only_one(table: Table, keys: Collection[str]) -> str:
    """Which of several alternative keys the table has."""
    present = [key for key in keys if key in table]
    if len(present) != 1:
        raise InputError(f"Give exactly one of the keys {quoted(keys)}.")
    return present[0]


def digest_of_files(paths: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        try:
            with path.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    return digest.hexdigest()


def digest_of(content: object) -> str:
    """Paths are left out, so that a campaign can move."""
    text = json.dumps(content, sort_keys=True, default=lambda path: None)
    return hashlib.sha256(text.encode()).hexdigest()[:16]
