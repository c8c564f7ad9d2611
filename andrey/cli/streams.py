"""Standard output and error, which may be closed or lie on a full disk."""

import io
import os
import sys
from contextlib import suppress
from typing import TextIO

import click

from andrey.files import NO_ROOM


def prepare_streams() -> None:
    sys.stdout, sys.stderr = _prepared(sys.stdout), _prepared(sys.stderr)


def _prepared(stream: TextIO | None) -> TextIO:
    if stream is None:
        return open(os.devnull, "w")
    if isinstance(stream.buffer, io.FileIO) and not stream.isatty():
        # With PYTHONUNBUFFERED, a write that a filling disk cuts short would pass for complete.
        stream = open(stream.fileno(), "w", encoding=stream.encoding, closefd=False)
    stream.reconfigure(errors="backslashreplace")  # type: ignore[attr-defined]
    return stream


def explain(error: OSError) -> str:
    """What no part of the program has put into words of its own."""
    if error.errno in NO_ROOM:
        return f"Cannot write {error.filename or 'the output'}: {error.strerror}."
    if type(error) is OSError and error.errno is None:  # as NumPy reports a write cut short
        return f"{error}. The disk, or the folder for temporary files, may be full."
    return f"{error}."


def last_words(message: str) -> None:
    """Print the message if that is possible. Python's own last flush must then not fail again."""
    with suppress(OSError):
        click.echo(message, err=True)
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
