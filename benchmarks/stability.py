"""200 resamples beside one PC fit of causal-learn, on the same tables: `stability.py [--d 100]`.

Both run in this process, after a warm-up, with every core. It needs the extra `test`.
"""

import argparse
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial

from causallearn.search.ConstraintBased.PC import pc

import andrey
from andrey.bench.script_records import Cells, Time, show
from andrey.data import simulate

RESAMPLES = 200
SEEDS = (0, 1, 2)
PEER = "causal-learn, one PC fit"
SOLUTIONS: dict[str, Callable[..., object]] = {
    PEER: partial(pc, alpha=0.05, indep_test="fisherz", show_progress=False),
    "Default method": partial(andrey.bootstrap, resamples=RESAMPLES),
    "PC": partial(andrey.bootstrap, resamples=RESAMPLES, method="pc"),
    "PC, alpha 0.05": partial(andrey.bootstrap, resamples=RESAMPLES, method="pc", alpha=0.05),
}


def seconds(solution: Callable[..., object], d: int, seed: int) -> float:
    values = simulate("linear_gauss_er", d=d, seed=seed).table.values
    start = time.perf_counter()
    solution(values)
    return time.perf_counter() - start


def rows(d: int) -> Iterator[Cells]:
    for solution in SOLUTIONS.values():
        seconds(solution, 10, 0)
    runs = [{name: seconds(one, d, seed) for name, one in SOLUTIONS.items()} for seed in SEEDS]
    for name in SOLUTIONS:
        shares = [run[name] / run[PEER] for run in runs]
        yield {
            "Solution": name,
            "d": d,
            "Time": Time(statistics.median(run[name] for run in runs)),
            "Share of the peer's time": statistics.median(shares),
            "Its largest": max(shares),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--d", type=int, default=100, help="Variables; there are 10 d rows.")
    parser.add_argument("--record", action="store_true", help="Keep the figures in records/.")
    options = parser.parse_args()
    show("stability", rows(options.d), record=options.record, packages=["causal-learn"])


if __name__ == "__main__":
    main()
