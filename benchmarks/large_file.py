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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    most = parser.parse_args().rows
    print("| Rows | pyarrow reads it | `andrey fit` | Peak MB | The numbers' MB |")
    print("| --- " * 5 + "|")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "table.csv"
        for rows in (1000, most // 10, most):
            run("-c", WRITE, file, COLUMNS, rows)
            turns = [
                (run("-c", READ, file), run("-m", "andrey", "fit", file)) for _ in range(REPEATS)
            ]
            reading = statistics.median(float(read[2]) for read, _ in turns)
            seconds = statistics.median(fit[0] for _, fit in turns)
            peak = statistics.median(fit[1] for _, fit in turns)
            figures = (
                f"{reading:.2f} s | {seconds:.2f} s | {peak:,.0f} | {rows * COLUMNS * 8e-6:,.0f}"
            )
            print(f"| {rows:,} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
