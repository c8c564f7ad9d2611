"""Parquet, Arrow, NumPy and spreadsheet files."""

import csv
from functools import cache, partial
from pathlib import Path

import numpy as np

from andrey.advice import option
from andrey.errors import InputError, quoted, suggestion
from andrey.tables.conversion import as_table
from andrey.tables.table import Table, check_size
from andrey.tables.words import spelling_of

_LEAST_ROWS_OF_A_TABLE = 6  # a sheet with fewer is a cover or a remark
_ARROW_SIGNATURES = {b"PAR1\x15": "parquet", b"ARROW1\0\0": "ipc", b"\xff" * 4: "stream"}
_ARROW_SUFFIXES = {
    ".parquet": "parquet",
    ".pq": "parquet",
    ".feather": "ipc",
    ".arrow": "ipc",
    ".arrows": "stream",
}


def arrow_format(file: Path) -> str | None:
    """By the first bytes if they tell: `.arrow` names two formats, and a pipe has no suffix."""
    if file.is_file():
        with file.open("rb") as stream:
            head = stream.read(8)
        for signature, form in _ARROW_SIGNATURES.items():
            if head.startswith(signature):
                return form
    return _ARROW_SUFFIXES.get(file.suffix.lower())


def read_arrow(file: Path, form: str) -> Table:
    from pyarrow import dataset, ipc

    if form == "stream":
        with file.open("rb") as stream:
            source = dataset.dataset(ipc.open_stream(stream).read_all())
    else:
        source = dataset.dataset(file, format=form, partitioning="hive" if file.is_dir() else None)
    names = source.schema.names
    check_size(source.count_rows(), len(names))
    # pandas stores a frame's index as columns, and they are no variables.
    index = (source.schema.pandas_metadata or {}).get("index_columns", [])
    return as_table(source.to_table().drop_columns([name for name in names if name in index]))


def read_npy(file: Path) -> Table:
    mapped = np.load(file, mmap_mode="r", allow_pickle=False)
    if mapped.ndim == 2:
        check_size(*mapped.shape)
    return as_table(np.array(mapped))


def sheet_as_text(name: str, file: Path, sheet: str | None, scratch: Path) -> Path:
    """One sheet as a CSV file, so that it is laid out and typed by the same rules as any other."""
    from python_calamine import CalamineWorkbook

    with CalamineWorkbook.from_path(file) as book:
        names = book.sheet_names
        load = cache(partial(book.get_sheet_by_name, load_merged_cells=False))
        if sheet is None:
            tables = [title for title in names if load(title).height >= _LEAST_ROWS_OF_A_TABLE]
            if len(tables) > 1:
                raise InputError(
                    f"{name} has the sheets {quoted(tables)}. Choose one with {option('sheet')}."
                )
            sheet = (tables or names)[0]
        elif sheet not in names and sheet.isdecimal() and 1 <= int(sheet) <= len(names):
            sheet = names[int(sheet) - 1]
        elif sheet not in names:
            hint = suggestion(sheet, names)
            raise InputError(f"{name} has no sheet {sheet!r}{hint}, only {quoted(names)}.")
        rows = load(sheet).to_python(skip_empty_area=False)
    target = scratch / "sheet.csv"
    with target.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([_cell(value) for value in row] for row in rows)
    return target


def _cell(value: object) -> object:
    """A sheet holds every number as a float, the years in a header too."""
    return spelling_of(value) if isinstance(value, float) else value
