"""Ctrl-C during a fit: a search that holds a graph wraps up, and gives that."""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from andrey.notes import Topic, as_metadata, note

if TYPE_CHECKING:
    from andrey.result import StructureOutput
    from andrey.workers import EarlyEnd

HEADING = "UNFINISHED: the best graph found before Ctrl-C."


@contextmanager
def wrapping_up() -> Iterator["EarlyEnd"]:
    """Before there is a graph, or for a second time, Ctrl-C stops at once."""
    from andrey.compiled.timing import is_compiling
    from andrey.workers import EARLY_END

    def handle(*_: Any) -> None:
        if EARLY_END.is_asked or not EARLY_END.is_possible or is_compiling():
            raise KeyboardInterrupt
        EARLY_END.is_asked = True
        # Not `print`, which the signal may have interrupted.
        os.write(2, b"\nFinishing the best graph so far. Ctrl-C again stops at once.\n")

    EARLY_END.is_possible = False
    before = signal.getsignal(signal.SIGINT)
    if before != signal.SIG_IGN:
        signal.signal(signal.SIGINT, handle)
    try:
        yield EARLY_END
    finally:
        signal.signal(signal.SIGINT, before)
        EARLY_END.is_asked = False


def unfinished(result: "StructureOutput") -> "StructureOutput":
    metadata = result.metadata | {"unfinished": True}
    for key, added in as_metadata([_interrupted()]).items():
        metadata[key] = [*added, *result.metadata[key]]
    return replace(result, metadata=metadata)


def beside(out: str) -> str:
    """An unfinished graph must not pass for the file that was asked for, or replace it."""
    path = Path(out)
    return str(path.with_stem(f"{path.stem}.unfinished"))


@note(Topic.SEARCH)
def _interrupted() -> str:
    return "Ctrl-C cut the search short, so this graph may be far from the best."
