"""The body of a delimited file as Arrow columns, of numbers where that is certain and else text."""

import csv
import itertools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from andrey.advice import option
from andrey.errors import InputError
from andrey.tables.reading.layout import Row
from andrey.tables.words import MISSING, tidy
from andrey.workers import run_here

_PLAIN = {
    mark: re.compile(rf"-?(0|[1-9][0-9]*|(?=[{mark}]\d))([{mark}][0-9]*)?([eE][-+]?[0-9]+)?")
    for mark in ".,"
}
_MOST_ATTEMPTS = 2  # each finds one column with a word in it, and takes a pass
_BYTES_PER_COLUMN_IN_A_BLOCK = 2**13  # with less, a wide file splinters into tiny arrays


def parse_cells(
    name: str,
    file: Path,
    encoding: str,
    delimiter: str,
    decimal: str | None,
    skipped: int,
    sample: Sequence[Row],
) -> list[Any]:
    """Every row below `skipped` lines. `sample` holds the first of them."""
    import pyarrow
    from pyarrow import csv as arrow_csv

    mark = decimal or "."
    # Numbers are parsed at once only for speed: as text they come to the same values.
    types = [
        "float64" if _is_plain(cells, _PLAIN[mark]) else "string"
        for cells in zip(*sample[: 20_000 // len(sample[0]) + 5], strict=True)
    ]
    names = [str(j) for j in range(len(types))]
    columns: list[Any] = []

    def parse(types: Sequence[str]) -> None:
        with pyarrow.OSFile(str(file)) as stream:
            size = max(stream.size(), 1)
            run_here(
                lambda _: columns.extend(read(stream, types).columns),
                lambda _: f"Reading: {stream.tell() / size:.0%}",
            )

    def read(stream: Any, types: Sequence[str]) -> Any:
        return arrow_csv.read_csv(
            stream,
            arrow_csv.ReadOptions(
                column_names=names,
                skip_rows=skipped,
                encoding="utf8" if encoding == "utf-8-sig" else encoding,
                block_size=max(2**22, _BYTES_PER_COLUMN_IN_A_BLOCK * len(names)),
            ),
            arrow_csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values="string" in types,
                invalid_row_handler=lambda row: "error" if _has_content(row.text) else "skip",
            ),
            arrow_csv.ConvertOptions(
                column_types=dict(zip(names, types, strict=True)),
                null_values=[pad + gap for gap in MISSING for pad in ("", " ")],
                decimal_point=mark,
            ),
        )

    for attempt in itertools.count():
        try:
            parse(types)
            break
        except pyarrow.ArrowInvalid as error:
            if "invalid UTF8" in str(error):
                raise UnicodeError from None
            found = re.match(r"In CSV column #(\d+)", str(error))
            if not found or "float64" not in types:
                _refuse_uneven_row(name, file, encoding, delimiter, skipped, len(names))
                raise
            types[int(found[1])] = "string"
            if attempt == _MOST_ATTEMPTS:
                types = ["string"] * len(types)
    return columns


def _is_plain(cells: Row, pattern: re.Pattern[str]) -> bool:
    numbers = [cell for cell in cells if cell not in MISSING]
    return bool(numbers) and all(map(pattern.fullmatch, numbers))


def _has_content(line: str) -> bool:
    return bool(tidy(line).strip(",;|\t \x1a"))


def _refuse_uneven_row(
    name: str, file: Path, encoding: str, delimiter: str, skipped: int, width: int
) -> None:
    """pyarrow's threads do not count lines, so this looks for the one that it stopped at."""
    with file.open(encoding=encoding) as stream:
        reader, line = csv.reader(stream, delimiter=delimiter), 1
        for row in reader:
            text = delimiter.join(row)
            if line > skipped and len(row) != width and _has_content(text):
                raise InputError(
                    f"Line {line:,} of {name} has {len(row)} cell{'s' * (len(row) != 1)} where "
                    f"the others have {width}: {text[:60]!r}. Correct or remove it, or set "
                    f"{option('delimiter')} or {option('skip_rows')}."
                )
            line = reader.line_num + 1
