"""DirectLiNGAM's order and graph against the lingam package's and the plain version's.

`python qa/lingam_parity.py PYTHON [--store]`, where PYTHON is an interpreter that has
adapters/lingam/requirements.txt. `--store` rewrites the answers that the default tests read.
"""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np

TESTS = Path(__file__).parents[1] / "tests"
sys.path.insert(0, str(TESTS))

import lingam_plain as plain  # noqa: E402

DATASETS = 90


def answer_as_lingam():
    import lingam

    for number in range(DATASETS):
        fit = lingam.DirectLiNGAM().fit(plain.assorted(number))
        parents = [np.flatnonzero(row).tolist() for row in fit.adjacency_matrix_]
        answer = {"order": list(map(int, fit.causal_order_)), "parents": parents}
        print(json.dumps(answer, separators=(",", ":")))


def main(python, store=None):
    import andrey

    lines = subprocess.check_output([python, __file__], text=True)
    if store:
        (TESTS / "fixtures" / "lingam-1.13.0.jsonl").write_text(lines)
    agreements = []
    for number, answer in enumerate(map(json.loads, lines.splitlines())):
        values = plain.assorted(number)
        result = andrey.direct_lingam(values, prune="adaptive_lasso")
        order = result.metadata["causal_order"]
        parents = [np.flatnonzero(column).tolist() for column in result.weighted_adjacency.T]
        agreements.append(
            [
                order == plain.causal_order(values),
                order == answer["order"],
                parents == answer["parents"],
            ]
        )
        if not all(agreements[-1]):
            print(f"dataset {number} differs: {agreements[-1]}")
    counts = np.sum(agreements, axis=0)
    print(
        "Of {} datasets: the plain order {}, lingam's order {}, its graph {}".format(
            DATASETS, *counts
        )
    )
    assert (counts == DATASETS).all()


if __name__ == "__main__":
    if sys.argv[1:]:
        main(*sys.argv[1:])
    else:
        answer_as_lingam()
