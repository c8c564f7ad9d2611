"""What a flag, gaps, a kernel test or thousands of columns cost, beside the same work without.

`--only` chooses rows, and `--record` replaces just those. `--shrink 20` is for a quick trial.
"""

import logging
import multiprocessing
import resource
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from timing import fastest, matching, parser_for

import andrey
from andrey.bench.script_records import Cells, Time, show
from andrey.data import Dataset, load_dataset, simulate

SEED = 7919  # nothing is tuned on it
_REPEATING = 3.0  # seconds, within which a call is repeated


class Trial(NamedTuple):
    dataset: Dataset
    work: Callable[[], andrey.StructureOutput]
    plain: Callable[[], object] | None  # what it is compared with


def _linear(d: int, n: int) -> Dataset:
    return simulate("linear_gauss_er", d=d, n=n, seed=SEED)


def _with_gaps(data: Any, share: float) -> Any:
    return data.mask(np.random.default_rng(SEED).random(data.shape) < share)


def flag(d: int, n: int) -> Trial:
    data = (dataset := _linear(d, n)).data
    flagged = data.assign(x0=data["x0"] > 0)
    return Trial(dataset, partial(andrey.boss, flagged), partial(andrey.boss, data))


def gaps(d: int, n: int) -> Trial:
    data = (dataset := _linear(d, n)).data
    return Trial(dataset, partial(andrey.pc, _with_gaps(data, 0.02)), partial(andrey.pc, data))


def kernel_test(d: int, n: int) -> Trial:
    dataset = simulate("nonlinear_anm_er", d=d, n=n, seed=SEED)
    pc = partial(andrey.pc, dataset.data)
    return Trial(dataset, partial(pc, indep_test="rcot"), pc)


def wide(d: int, n: int) -> Trial:
    values = (dataset := _linear(d, n)).table.values
    return Trial(dataset, partial(andrey.fit, values), partial(np.corrcoef, values, rowvar=False))


def widest(d: int, n: int) -> Trial:
    """The correlations alone would take gigabytes, and hide the fit's own peak."""
    return wide(d, n)._replace(plain=None)


def categories_with_gaps(d: int, n: int) -> Trial:
    data = (dataset := load_dataset("child", n=n, seed=SEED, categorical=True)).data
    return Trial(dataset, partial(andrey.fit, _with_gaps(data, 0.1)), partial(andrey.fit, data))


# Each row's trial, its columns and rows, and what it stands beside.
WORK = {
    "BOSS, with one yes/no column": (flag, 100, 1000, "the same without"),
    "PC, with 2% gaps": (gaps, 100, 1000, "the same without"),
    "PC with RCoT, on curves": (kernel_test, 100, 1000, "PC with Fisher's z"),
    "The default on CHILD, with 10% gaps": (categories_with_gaps, 20, 10**6, "the same without"),
    "The default on a wide table": (wide, 2000, 10_000, "`np.corrcoef`"),
    "The default on more columns than rows": (widest, 20_000, 1000, None),
}


def measured(name: str, shrink: int) -> Cells:
    logging.getLogger("andrey").setLevel(logging.WARNING)
    make, d, n, beside = WORK[name]
    make(20, 200).work()  # so that the timed call imports and loads little
    trial, results = make(max(d // shrink, 10), max(n // shrink, 200)), []
    seconds = fastest(lambda: results.append(trial.work().structure), _REPEATING)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    plain = trial.plain and fastest(trial.plain, _REPEATING)
    truth = trial.dataset.truth
    return {
        "Work": name,
        "d": len(truth.labels),
        "n": trial.dataset.table.rows,
        "Time": Time(seconds),
        "Beside": beside,
        "Its time": Time(plain) if plain else None,
        "Ratio": seconds / plain if plain else None,
        "Peak MB": round(peak * (1 if sys.platform == "darwin" else 1024) / 1e6),
        "Errors": andrey.metrics.score(results[-1], truth)["shd_class"],
        "The empty graph's": len(truth.edges()),
    }


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--shrink", type=int, default=1, help="Divide the sizes by this.")
    options = parser.parse_args()
    # A process for each row, so that its peak of memory is its own.
    with ProcessPoolExecutor(
        1, multiprocessing.get_context("spawn"), max_tasks_per_child=1
    ) as pool:
        names = matching(options.only, WORK)
        rows = (pool.submit(measured, name, options.shrink).result() for name in names)
        show("hard_tables", rows, record=options.record, order=list(WORK))


if __name__ == "__main__":
    main()
