"""Running the exercises side by side."""

import functools
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from andrey.compiled.team import TEAM
from andrey.tables.table import Table
from andrey.workers import thread_budget

# A command compiles what reads its table, and then that table's score. Meanwhile the others begin
# with what every table needs, and end with what only some do.
FOR_A_FIT = ("search", "curves", "categories")
FOR_TESTS = ("search", "own_tests", "curves")
ALL = (
    "search",
    "curves",
    "categories",
    "tests",
    "methods",
    "numbers",
    "experiments",
    "series",
    "analyses",
)

OWN_TABLE = "table.pickle"
_MOST_COLUMNS, _MOST_CELLS = 50, 200_000  # of a table that is worth testing twice


@contextmanager
def exercising(
    folder: Path, exercises: Sequence[str], errors: int = subprocess.DEVNULL
) -> Iterator[subprocess.Popen[str]]:
    """A process of the team that shares this folder. It ends with the block."""
    # -P keeps files in the user's folder from being imported.
    command = [sys.executable, "-P", "-m", "andrey.warming", str(folder), *exercises]
    nothing = subprocess.DEVNULL
    with subprocess.Popen(
        command, stdin=nothing, stdout=nothing, stderr=errors, text=True
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def helped_to_compile(
    exercises: Sequence[str], table: Table, threads: int | None
) -> Iterator[None]:
    """If anything has to be compiled, let the other cores go through these exercises."""
    count = min(thread_budget(threads) - 1, len(exercises))
    with ExitStack() as ending:

        @functools.cache
        def start_team() -> Path:
            folder = Path(
                ending.enter_context(
                    tempfile.TemporaryDirectory(prefix="andrey-", ignore_cleanup_errors=True)
                )
            )
            if "own_tests" in exercises and _is_small(table):
                (folder / OWN_TABLE).write_bytes(pickle.dumps(table))
            for first in range(count):
                ending.enter_context(exercising(folder, exercises[first::count]))
            return folder

        if count:
            TEAM.join(start_team)
        try:
            yield
        finally:
            TEAM.leave()


def _is_small(table: Table) -> bool:
    return len(table.names) <= _MOST_COLUMNS and table.values.size <= _MOST_CELLS
