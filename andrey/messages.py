"""Notices and progress: to the `andrey` logger, or to standard error without logging set up."""

import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

logger = logging.getLogger("andrey")
if logger.level == logging.NOTSET:
    logger.setLevel(logging.INFO)

_NOTE = "Note: "
_held: list[list[str]] = []  # the notes of the command that is running, if one is


def say(text: str) -> None:
    """Tell the user something. `logging.getLogger("andrey").setLevel("WARNING")` silences it."""
    if _held and text.startswith(_NOTE):
        _held[-1].append(text.removeprefix(_NOTE))
    elif logger.hasHandlers():
        logger.info(text)
    elif logger.isEnabledFor(logging.INFO):
        print(text, file=sys.stderr, flush=True)


def is_on_terminal() -> bool:
    """Whether what is said goes straight to a terminal."""
    is_printed = logger.isEnabledFor(logging.INFO) and not logger.hasHandlers()
    return is_printed and sys.stderr is not None and sys.stderr.isatty()


def say_notes(notes: Iterable[object]) -> None:
    for words in notes:
        say(f"{_NOTE}{words}")


@contextmanager
def holding_notes() -> Iterator[list[str]]:
    """Collect the notes instead of saying them, so that they can follow an answer."""
    _held.append([])
    try:
        yield _held[-1]
    finally:
        _held.pop()
