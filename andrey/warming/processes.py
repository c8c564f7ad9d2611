"""Running the exercises side by side."""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from andrey.compiled.cache import WHEN_COMPILING
from andrey.workers import thread_budget

# What the default method needs last comes first, since the command itself starts at the other end.
FOR_THE_DEFAULT = ("search", "curves", "categories")
ALL = (*FOR_THE_DEFAULT, "tests", "methods", "numbers", "experiments", "series", "report")


def start(exercises: Sequence[str], errors: int = subprocess.DEVNULL) -> subprocess.Popen[str]:
    # -P keeps files in the user's folder from being imported.
    command = [sys.executable, "-P", "-m", "andrey.warming.exercises", *exercises]
    nothing = subprocess.DEVNULL
    return subprocess.Popen(command, stdin=nothing, stdout=nothing, stderr=errors, text=True)


@contextmanager
def helped_to_compile(threads: int | None) -> Iterator[None]:
    """If anything has to be compiled, let the other cores compile ahead for the default method."""
    helpers: list[subprocess.Popen[str]] = []

    def start_helpers() -> None:
        count = min(thread_budget(threads) - 1, len(FOR_THE_DEFAULT))
        helpers.extend(start(FOR_THE_DEFAULT[k::count]) for k in range(count))

    WHEN_COMPILING.append(start_helpers)
    try:
        yield
    finally:
        WHEN_COMPILING.clear()
        for helper in helpers:
            helper.kill()
            helper.wait()
