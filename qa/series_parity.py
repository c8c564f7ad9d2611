"""`pcmciplus` and `var_lingam` beside their peers: `python qa/series_parity.py [DATASETS [D]]`."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import andrey
from andrey.bench.planning.solutions import ADAPTERS_FOLDER, peer_pins
from andrey.bench.running.environments import ensure

CALL = """
import sys, numpy as np
sys.path.insert(0, sys.argv[1])
from adapters.{package} import METHODS
method = METHODS["{method}"]
np.save(sys.argv[2], method.to_marks(method.prepare(**{theirs})(np.load(sys.argv[2]))))
"""
# The peer, the noise, its keywords and ours.
PAIRS = {
    "pcmciplus": ("tigramite", "gaussian", {"tau_max": 3, "pc_alpha": 0.01}, {"alpha": 0.01}),
    "var_lingam": (
        "lingam",
        "uniform",
        {"lags": 3, "criterion": "none"},
        {"prune": "adaptive_lasso"},
    ),
}


def is_same(method, d, seed):
    package, noise, theirs, ours = PAIRS[method]
    values = andrey.data.simulate("series", d=d, noise=noise, seed=seed).table.values
    with tempfile.TemporaryDirectory() as folder:
        np.save(file := Path(folder) / "values.npy", values)
        code = CALL.format(package=package, method=method, theirs=theirs)
        python = ensure(package, peer_pins()[package])
        subprocess.run([python, "-I", "-c", code, ADAPTERS_FOLDER.parent, file], check=True)
        marks = np.load(file)
    found = andrey.fit(values, method=method, lags=3, **ours)
    return np.array_equal(found.structure.to_numpy(), marks)


def main(datasets=50, d=30, *methods):
    for method in methods or PAIRS:
        others = [seed for seed in range(int(datasets)) if not is_same(method, int(d), seed)]
        print(f"{method}: {len(others)} of {datasets} graphs differ {others}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
