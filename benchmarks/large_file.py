"""From a CSV file to a graph, beside pyarrow's reading alone: `large_file.py [--rows 1000000]`.

Each figure is the median of three whole processes. The files are written to a temporary folder,
and the largest takes 2 GB.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from andrey.bench.script_records import Cells, Time, show

COLUMNS = 100
REPEATS = 3
WRITE = """import sys, andrey, pyarrow, pyarrow.csv
table = andrey.data.simulate("linear_gauss_er", d=int(sys.argv[2]), n=int(sys.argv[3])).table
pyarrow.csv.write_csv(pyarrow.table(list(table.values.T), table.names), sys.argv[1])"""
READ = """import sys, time, pyarrow.csv
start = time.perf_counter()
pyarrow.csv.read_csv(sys.argv[1])
print(time.perf_counter() - start)"""


def run(*arguments: object) -> tuple[float, float, str]:
    """The seconds, the peak megabytes and the output of a Python process."""
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE) as child:
        output = child.stdout.read().decode() if child.stdout else ""
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"{arguments} failed.")
    kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
    return time.perf_counter() - start, kilobytes * 1024 / 1e6, output


def measured(file: Path, rows: int) -> Cells:
    run("-c", WRITE, file, COLUMNS, rows)
    turns = [(run("-c", READ, file), run("-m", "andrey", "fit", file)) for _ in range(REPEATS)]
    return {
        "Rows": rows,
        "pyarrow reads it": Time(statistics.median(float(read[2]) for read, _ in turns)),
        "`andrey fit`": Time(statistics.median(fit[0] for _, fit in turns)),
        "Peak MB": round(statistics.median(fit[1] for _, fit in turns)),
        "The numbers' MB": round(rows * COLUMNS * 8e-6),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--record", action="store_true", help="Keep the figures in records/.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        sizes = (1000, options.rows // 10, options.rows)
        rows = (measured(Path(folder) / "table.csv", size) for size in sizes)
        show("large_file", rows, record=options.record, packages=["pyarrow"])


if __name__ == "__main__":
    main()
