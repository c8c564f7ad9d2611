"""Positions that a user gives, in any unit, and the file that keeps them."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from andrey.errors import InputError, quoted
from andrey.files import StrPath, read_text, write_atomically
from andrey.viz.scene import Point

# In points. Graphviz never puts nodes closer than the first, so its own layouts come back as is.
_CROWDED, _COMFORTABLE, _WIDEST = 25.0, 110.0, 100_000.0


def in_points(positions: Any, nodes: Iterable[str]) -> dict[str, Point]:
    """The positions of these nodes. Those in other units, such as a grid's, are scaled to fit."""
    if not isinstance(positions, Mapping):
        raise InputError(f"positions must map names to (x, y), not be {type(positions).__name__}.")
    names = [name for name in nodes if name in positions]
    if not names:
        raise InputError(f"The positions are of {quoted(positions) or 'nothing'}; none is a node.")
    points = np.array([_point(name, positions[name]) for name in names])
    places = np.unique(points[:, 0] + 1j * points[:, 1])
    if len(places) > 1:
        nearest = np.median([np.partition(abs(places - place), 1)[1] for place in places])
        scale = _COMFORTABLE / nearest if nearest < _CROWDED else 1.0
        points = points * min(scale, _WIDEST / np.ptp(points, axis=0).max())
    if abs(points).max() > _WIDEST:
        points = points - points.min(axis=0)
    return {name: (x, y) for name, (x, y) in zip(names, points.tolist(), strict=True)}


def _point(name: str, value: Any) -> np.ndarray:
    try:
        point = np.asarray(value, float)
    except (TypeError, ValueError, OverflowError):
        point = np.empty(0)
    if point.shape != (2,) or not (abs(point) < 1e100).all():
        raise InputError(f"The position of {name!r} must be two numbers, not {value!r}.")
    return point


def read_positions(path: StrPath) -> Any:
    text = read_text(path)
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f'{path} must be JSON such as {{"rain": [0, 1]}}: {error}.') from None


def write_positions(path: StrPath, positions: Mapping[str, Point]) -> None:
    lines = [f" {json.dumps(name)}: {json.dumps(point)}" for name, point in positions.items()]
    write_atomically(path, "{\n" + ",\n".join(lines) + "\n}\n")
