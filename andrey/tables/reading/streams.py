"""Compressed files and pipes, as plain files that can be read twice."""

import bz2
import gzip
import lzma
import sys
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from andrey.errors import InputError, quoted
from andrey.files import StrPath
from andrey.messages import say
from andrey.tables.table import MAX_CELLS, MAX_ROWS
from andrey.workers import Progress

_MOST_BYTES = 25 * MAX_CELLS


def _open_by_arrow(path: Path) -> Any:
    import pyarrow

    return pyarrow.input_stream(path)


_OPENERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": _open_by_arrow,
    ".lz4": _open_by_arrow,
}


def suffix_of(path: Path) -> str:
    return path.suffix.lower()


def plain_file(path: StrPath, scratch: Path) -> Path:
    """The file itself, or an unpacked copy in `scratch` with the suffix of what it holds."""
    if path == "-":
        return _spool(sys.stdin.buffer, scratch / "input")
    file = Path(path)
    if suffix_of(file) == ".zip":
        with zipfile.ZipFile(file) as archive:
            members = [n for n in archive.namelist() if n[-1] != "/" and "__MACOSX" not in n]
            if len(members) != 1:
                raise InputError(f"{path} must hold one file, but holds {quoted(members) or 0}.")
            with archive.open(members[0]) as stream:
                return _spool(stream, scratch / f"input{Path(members[0]).suffix}")
    if suffix_of(file) in _OPENERS:
        with _OPENERS[suffix_of(file)](file) as stream:
            return _spool(stream, scratch / f"input{Path(file.stem).suffix}")
    if file.is_file() or (file.is_dir() and suffix_of(file) == ".parquet"):
        return file
    with file.open("rb") as stream:
        return _spool(stream, scratch / f"input{file.suffix}")


def _spool(stream: IO[bytes], target: Path) -> Path:
    progress, lines = Progress(), 0
    with target.open("wb") as copy:
        while block := stream.read(2**22):
            copy.write(block)
            lines += block.count(b"\n")
            if lines > MAX_ROWS or copy.tell() > _MOST_BYTES:
                raise InputError(
                    f"The input is past the limit of {MAX_ROWS:,} rows and {MAX_CELLS:,} cells."
                )
            if progress.is_due():
                say(f"Reading: {copy.tell() / 1e6:,.0f} MB")
    return target
