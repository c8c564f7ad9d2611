"""The first and later runs on a file, beside importing causal-learn's PC: `start_up.py FILE`.

Each figure is the median of three whole processes. A first run has an empty cache of compiled code.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from andrey.bench.script_records import Cells, Time, show

REPEATS = 3
IMPORT = ("-c", "from causallearn.search.ConstraintBased.PC import pc")
FROM_PYTHON = "import sys, andrey; andrey.fit(andrey.data.read_table(sys.argv[1]))"


def seconds(arguments: tuple[object, ...], folder: str) -> float:
    """Of one Python process, which keeps its compiled code and its output in the folder."""
    command = [sys.executable, *map(str, arguments)]
    environment = {**os.environ, "NUMBA_CACHE_DIR": folder}
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return time.perf_counter() - start


def one_turn(arguments: tuple[object, ...]) -> tuple[float, float, float]:
    """The import, a first run and a second, one after another so that all meet the same load."""
    with tempfile.TemporaryDirectory() as folder:
        return seconds(IMPORT, folder), seconds(arguments, folder), seconds(arguments, folder)


def measured(file: Path, repeats: int) -> Iterator[Cells]:
    works = {
        "`andrey fit`": ("-m", "andrey", "fit", file),
        "`andrey report`": ("-m", "andrey", "report", file, "--out", "report.html"),
        "`andrey.fit` from Python": ("-c", FROM_PYTHON, file),
    }
    for work, arguments in works.items():
        turns = [one_turn(arguments) for _ in range(repeats)]
        imported, first, later = map(statistics.median, zip(*turns, strict=True))
        yield {
            "Work": work,
            "File": f"`{file.name}`",
            "The import": Time(imported),
            "First run": Time(first),
            "First over the import": first / imported,
            "Later run": Time(later),
            "Later over the import": later / imported,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--repeats", type=int, default=REPEATS)
    parser.add_argument("--record", action="store_true", help="Keep the figures in records/.")
    options = parser.parse_args()
    rows = measured(options.file.resolve(), options.repeats)
    show("start_up", rows, record=options.record, packages=["causal-learn"], labels=2)


if __name__ == "__main__":
    main()
