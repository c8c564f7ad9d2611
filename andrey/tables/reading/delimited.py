"""Delimited text. Libraries find the encoding and the delimiter, and pyarrow parses the cells."""

import codecs
import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from andrey.advice import option
from andrey.errors import InputError, quoted
from andrey.files import encoding_of
from andrey.notes import Topic, note
from andrey.tables.conversion import from_columns
from andrey.tables.reading.cells import parse_cells
from andrey.tables.reading.layout import Row, find_layout
from andrey.tables.reading.naming import align_names, drop_unnamed, without_blank_rows
from andrey.tables.reading.tetrad import is_tetrad_covariance, parse_tetrad_covariance
from andrey.tables.table import Table, check_size
from andrey.tables.words import decimal_mark, tidy

_DELIMITERS = (",", ";", "\t", "|", " ")
_BYTES_DECODED = 2**22
_LINES_DETECTED = 40
_LINES_SAMPLED = 300
_CHARACTERS_SAMPLED = 2**18  # or more, until there are `_LINES_DETECTED` lines
_LONGEST_LINE = 2**24
_GROUPED_BY_POINTS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


class Dialect(NamedTuple):
    """None is for the file to tell."""

    encoding: str | None
    delimiter: str | None
    decimal: str | None
    skip_rows: int | None
    header: bool | None


def read_delimited(name: str, file: Path, dialect: Dialect, scratch: Path) -> Table:
    with file.open("rb") as stream:
        encoding = dialect.encoding or encoding_of(name, stream.read(_BYTES_DECODED))
    try:
        table = _read(name, file, dialect, codecs.lookup(encoding).name, scratch)
    except UnicodeError:
        raise InputError(
            f"{name} is not {encoding} text throughout. Name its encoding, such as cp1252 or "
            f"utf-16, with {option('encoding')}."
        ) from None
    if encoding != "Windows-1252" or dialect.encoding:
        return table
    return replace(table, notes=(_read_as_windows_1252(), *table.notes))


def _read(name: str, file: Path, dialect: Dialect, encoding: str, scratch: Path) -> Table:
    skipped = dialect.skip_rows or 0
    lines = _first_lines(name, file, encoding, skipped)
    if is_tetrad_covariance(lines):
        return parse_tetrad_covariance(name, file.read_text(encoding).split("\n")[skipped:])
    delimiter = dialect.delimiter or _detect_delimiter(lines)
    if delimiter == " " or re.search(f'{re.escape(delimiter)} +"', "".join(lines)):
        file = _without_padding(file, encoding, delimiter, scratch / "trimmed.csv")
        encoding, delimiter = "utf-8", "\t" if delimiter == " " else delimiter
        lines = _first_lines(name, file, encoding, skipped)

    rows, first_lines = _split(lines, delimiter)
    start, has_header, width = find_layout(
        rows, starts_at_once=dialect.skip_rows is not None, header=dialect.header
    )
    if width == 1 and len(rows[0]) == 1:
        raise InputError(
            f"{name} seems to have one column, starting {rows[0][0][:80]!r}. Say what stands "
            f"between the cells with {option('delimiter')}."
        )
    if start == len(rows):
        raise InputError(f"{name} has a line of names, but no rows of data.")
    body = [row for row in rows[start:] if len(row) == width]
    names = align_names(name, rows[start - 1], body) if has_header else None
    sampled = sum(len(line.encode(encoding)) for line in lines)
    check_size(len(rows) * file.stat().st_size // sampled * (not skipped), width)

    decimal = dialect.decimal or _detect_decimal(name, body, delimiter)
    skipped += first_lines[start]
    arrow = parse_cells(name, file, encoding, delimiter, decimal, skipped, body)
    table = _as_table(name, arrow, names, decimal)
    notes = []
    if titles := rows[: start - has_header]:
        shown = quoted((" ".join(filter(None, row))[:40] for row in titles), 3)
        notes.append(_lines_skipped(shown))
    if not has_header and dialect.header is None:
        notes.append(_no_header())
    return replace(table, notes=(*notes, *table.notes))


def _as_table(name: str, arrow: Any, names: list[str] | None, decimal: str | None) -> Table:
    import pyarrow

    def released(columns: list[Any]) -> Iterator[Any]:
        """Give up each column once it is copied, so that the table is never held twice."""
        while columns:
            yield columns.pop(0)
            pyarrow.default_memory_pool().release_unused()

    positions = tuple(f"x{j}" for j in range(len(arrow)))
    table = without_blank_rows(from_columns(positions, released(arrow), len(arrow[0]), decimal))
    return drop_unnamed(name, table, names)


def _detect_delimiter(lines: Sequence[str]) -> str:
    from clevercsv import Detector

    sample = [line.replace("\0", "") for line in lines if line.strip()][:_LINES_DETECTED]
    widest = max(map(len, sample))
    found = Detector().detect("".join(sample[: max(2**16 // widest, 5)]), delimiters=_DELIMITERS)
    return (found and found.delimiter) or ","


def _detect_decimal(name: str, body: Sequence[Row], delimiter: str) -> str | None:
    mark = decimal_mark(cell for row in body[: 2000 // len(body[0]) + 1] for cell in row)
    mark = mark or decimal_mark(cell for row in body for cell in row)
    if mark or delimiter == ",":
        return mark or "."
    for cells in zip(*body, strict=True):
        grouped = next(filter(_GROUPED_BY_POINTS.fullmatch, cells), None)
        if grouped and any(cell.isdecimal() and len(cell) == 3 for cell in cells):
            raise InputError(
                f"In {name}, the point in {grouped} may mark decimals or thousands. Say which "
                f"mark stands before decimals: {option('decimal', '.')} or {option('decimal', ',')}"
            )
    return None


def _first_lines(name: str, file: Path, encoding: str, skipped: int) -> list[str]:
    lines: list[str] = []
    filled = size = 0
    with file.open(encoding=encoding) as stream:
        while line := stream.readline(_LONGEST_LINE):
            if len(line) == _LONGEST_LINE:
                raise InputError(f"{name} has a line of more than {_LONGEST_LINE:,} characters.")
            if skipped:
                skipped -= 1
                continue
            lines.append(line)
            filled, size = filled + bool(line.strip(",; \t\n")), size + len(line)
            if filled >= (_LINES_DETECTED if size > _CHARACTERS_SAMPLED else _LINES_SAMPLED):
                break
    if not any(tidy(line).strip(',;"\t ') for line in lines):
        raise InputError(f"{name} is empty.")
    return lines


def _split(lines: Sequence[str], delimiter: str) -> tuple[list[Row], list[int]]:
    """The rows that are not blank, and how many lines come before each."""
    reader = csv.reader([lines[0].lstrip("\ufeff"), *lines[1:]], delimiter=delimiter)
    rows: list[Row] = []
    first_lines, before = [], 0
    for row in reader:
        cells = [tidy(cell) for cell in row]
        if any(cells):
            rows.append(cells)
            first_lines.append(before)
        before = reader.line_num
    return rows, first_lines


def _without_padding(file: Path, encoding: str, delimiter: str, target: Path) -> Path:
    """pyarrow knows neither runs of blanks as one delimiter, nor blanks before a quote."""
    with file.open(encoding=encoding) as source, target.open("w", encoding="utf-8") as copy:
        lines = (line.expandtabs(1).strip() + "\n" for line in source)
        rows = csv.reader(
            lines if delimiter == " " else source, delimiter=delimiter, skipinitialspace=True
        )
        between = "\t" if delimiter == " " else delimiter
        csv.writer(copy, delimiter=between, lineterminator="\n").writerows(rows)
    return target


@note(Topic.TABLE)
def _read_as_windows_1252() -> str:
    return f"The file was read as Windows-1252. If names look wrong, use {option('encoding')}."


@note(Topic.TABLE)
def _lines_skipped(shown: str) -> str:
    return f"Skipped above the table: {shown}. {option('skip_rows')} overrides that."


@note(Topic.TABLE)
def _no_header() -> str:
    return (
        "The first row looks like data, so the columns are named x0, x1 and so on. "
        f"{option('header', True)} overrides that."
    )
