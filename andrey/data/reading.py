"""Tables from CSV, TSV and Parquet files."""

from pathlib import Path
from typing import Any

from andrey.data.checks import is_number
from andrey.data.table import Table, as_table
from andrey.errors import InputError
from andrey.files import StrPath


def read_table(path: StrPath) -> Table:
    """Read Parquet, or UTF-8 text with a header.

    Cells end at tabs in `.tsv` and `.txt` files, and at commas in any other.
    """
    import pyarrow

    suffixes = [suffix.lower() for suffix in Path(path).suffixes]
    try:
        if suffixes[-1:] in ([".parquet"], [".pq"]):
            arrow = _read_parquet(path)
        else:
            arrow = _read_text(path, "\t" if {".tsv", ".txt"} & set(suffixes) else ",")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8 CSV.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}") from None
    except pyarrow.ArrowException as error:
        raise InputError(
            f"Cannot read {path}: {str(error)[:200]!r}. Andrey reads Parquet, and UTF-8 CSV with "
            "the column names on line 1, commas between cells and points in decimals."
        ) from None
    return as_table(arrow)


def _read_parquet(path: StrPath) -> Any:
    from pyarrow import parquet

    with open(path, "rb") as stream:
        arrow = parquet.ParquetFile(stream).read()
    # pandas stores a frame's index as columns, and they are no variables.
    index = (arrow.schema.pandas_metadata or {}).get("index_columns", [])
    return arrow.drop_columns([name for name in index if isinstance(name, str)])


def _read_text(path: StrPath, delimiter: str) -> Any:
    from pyarrow import csv

    with open(path, "rb") as stream:
        arrow = csv.read_csv(
            stream,
            parse_options=csv.ParseOptions(delimiter=delimiter, newlines_in_values=True),
            convert_options=csv.ConvertOptions(strings_can_be_null=True),
        )
    names = [name.strip() for name in arrow.column_names]
    if len(names) == 1:
        between = "tabs" if delimiter == "\t" else "commas"
        raise InputError(
            f"{path} has only the column {names[0][:80]!r}. Line 1 must hold the column names, "
            f"with {between} between them."
        )
    if "" in names:
        raise InputError(
            f"Column {names.index('') + 1} of {path} has no name on line 1. Name it, or remove it "
            "if it holds row numbers or nothing."
        )
    counted = [str(i) for i in range(len(names) + 1)]
    if all(map(is_number, names)) and names not in (counted[:-1], counted[1:]):
        raise InputError(
            f"Line 1 of {path} holds numbers, such as {names[0]}, where the column names belong. "
            "Add a line of names."
        )
    return arrow.rename_columns(names)
