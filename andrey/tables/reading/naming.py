"""Matching names to columns, and dropping what an export adds: an index, blank rows and columns."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from andrey.advice import option
from andrey.errors import InputError
from andrey.graphs.structure import default_labels
from andrey.notes import Topic, note
from andrey.tables.reading.layout import Row
from andrey.tables.table import Table, checked_names

_NO_NAME = re.compile(r"|Unnamed: \d+(\.\d+)?")  # the second is pandas's, for one it found blank


def align_names(name: str, header: Row, body: Sequence[Row]) -> list[str]:
    """One name for each cell of a row, and '' where there is none."""
    names, width = list(header), len(body[0])
    if names[0] == "#" and len(names) == width + 1:
        del names[0]  # as NumPy writes a header
    names[0] = names[0].removeprefix("# ")
    while len(names) > width and not names[-1]:
        names.pop()
    if len(names) < width and not any(cell for row in body for cell in row[len(names) :]):
        names += [""] * (width - len(names))
    if len(names) == width - 1:
        first = [row[0] for row in body]
        if len(set(first)) == len(first) and not any("." in cell for cell in first):
            names.insert(0, "")  # R leaves out the cell above its row names
    if len(names) != width:
        raise InputError(
            f"{name} has {len(names)} name{'s' * (len(names) != 1)}, starting {names[0][:40]!r}, "
            f"for rows of {width} cells. Correct that line, or set {option('delimiter')} or "
            f"{option('skip_rows')}."
        )
    return ["" if _NO_NAME.fullmatch(cell) else cell for cell in names]


def without_blank_rows(table: Table) -> Table:
    blank = np.flatnonzero(np.isnan(table.values[:, 0]))
    blank = blank[np.isnan(table.values[blank]).all(axis=1)]
    return replace(table, values=np.delete(table.values, blank, 0)) if len(blank) else table


def drop_unnamed(name: str, table: Table, names: list[str] | None) -> Table:
    """Give the table its names. A column without one must be empty, or an index."""
    width, notes = len(table.names), []
    kept = [j for j in range(width) if (names and names[j]) or _has_values(table, j)]
    if names is None:
        return replace(_take(table, kept), names=default_labels(len(kept)))
    while kept and not names[kept[0]] and not (table.values[:, kept[0]] % 1 > 0).any():
        del kept[0]
        notes = [_index_dropped()]
    for j in kept:
        if not names[j]:
            raise InputError(
                f"Column {j + 1} of {name} has values but no name. Name it, or if the names are "
                f"on a later line, say how many come before it with {option('skip_rows')}."
            )
    named = checked_names([names[j] for j in kept])
    return replace(_take(table, kept), names=named, notes=tuple(notes))


def _has_values(table: Table, j: int) -> bool:
    return not np.isnan(table.values[:, j]).all()


def _take(table: Table, kept: list[int]) -> Table:
    if kept and kept[-1] - kept[0] + 1 == len(kept):  # a slice copies nothing
        part = slice(kept[0], kept[-1] + 1)
        return Table(table.names[part], table.values[:, part], table.levels[part])
    return table.take(kept)


@note(Topic.TABLE)
def _index_dropped() -> str:
    return "The first column has no name, so it was taken for an index and dropped."
