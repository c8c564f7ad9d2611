"""Tables from files, as people save them."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from andrey.advice import option
from andrey.errors import InputError
from andrey.files import NO_ROOM, StrPath
from andrey.parameters import check_parameters
from andrey.tables.reading.binary import arrow_format, read_arrow, read_npy, sheet_as_text
from andrey.tables.reading.delimited import Dialect, read_delimited
from andrey.tables.reading.streams import plain_file, suffix_of
from andrey.tables.table import Table

_SPREADSHEETS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_FOREIGN = (".dta", ".json", ".jsonl", ".mat", ".npz", ".pdf", ".pkl", ".rds", ".sas7bdat", ".sav")


def read_table(
    path: StrPath,
    *,
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    skip_rows: int | None = None,
    header: bool | None = None,
    sheet: str | None = None,
) -> Table:
    """Read delimited text, a spreadsheet, Parquet, Arrow or `.npy`.

    The keywords are found from the file unless they are given.

    Parameters
    ----------
    path : path
        The file, or "-" for standard input. The suffix tells the format and any compression.
    encoding : str, optional
        The text's encoding, such as "cp1251".
    delimiter : str, optional
        The character that stands between cells.
    decimal : {".", ","}, optional
        The mark before decimals.
    skip_rows : int, optional
        The number of lines above the column names.
    header : bool, optional
        Whether the first row holds names.
    sheet : str, optional
        The sheet of a workbook, by its name or by its number from "1".

    Returns
    -------
    Table
        Every method takes it, and its `to_frame()` gives a DataFrame.

    Raises
    ------
    InputError
        If the file cannot be read as a table, or a keyword does not apply to its format.

    Examples
    --------
    >>> andrey.data.load_dataset("sachs").data.to_csv("cells.csv", sep=";", index=False)
    >>> andrey.data.read_table("cells.csv").rows
    853
    """
    layout = {"decimal": decimal, "skip_rows": skip_rows, "header": header}
    given = {"encoding": encoding, "delimiter": delimiter, "sheet": sheet, **layout}
    check_parameters(**given)
    name = "standard input" if path == "-" else str(path)
    try:
        with TemporaryDirectory(prefix="andrey-") as scratch:
            file = plain_file(path, Path(scratch))
            suffix = suffix_of(file)
            if suffix in _FOREIGN:
                raise InputError(f"Cannot read {name}: save it as CSV, Excel or Parquet.")
            form = arrow_format(file)
            if form or suffix == ".npy":
                _refuse_unused(name, given, ())
                return read_arrow(file, form) if form else read_npy(file)
            if suffix in _SPREADSHEETS:
                _refuse_unused(name, given, ["sheet", *layout])
                file = sheet_as_text(name, file, sheet, Path(scratch))
                encoding, delimiter = "utf-8", ","
            else:
                _refuse_unused(name, given, ["encoding", "delimiter", *layout])
            dialect = Dialect(encoding, delimiter, decimal, skip_rows, header)
            return read_delimited(name, file, dialect, Path(scratch))
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each library has errors of its own for a damaged file
        if getattr(error, "errno", None) in NO_ROOM:
            raise InputError(
                f"Cannot read {name}: there is no room to unpack it in {gettempdir()}. Make "
                "some, or name another folder in the environment variable TMPDIR."
            ) from error
        reason = getattr(error, "strerror", None) or repr(str(error)[:200] or "it is damaged")
        raise InputError(f"Cannot read {name}: {reason}.") from error


def _refuse_unused(name: str, given: Mapping[str, object], used: Iterable[str]) -> None:
    if unused := [key for key in given.keys() - used if given[key] is not None]:
        named = " and ".join(map(option, sorted(unused)))
        raise InputError(f"{named} cannot apply to a file such as {name}.")
