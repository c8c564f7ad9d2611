"""Compile the CUDA kernels for an H100. It needs numba-cuda and its toolkit, but no GPU.

`python qa/lingam_ptx.py`. The simulator runs the kernels as Python, so it finds no typing faults.
"""

import re
from types import SimpleNamespace
from unittest.mock import patch

from numba import boolean, cuda, float64, int64

from andrey.methods.lingam import gpu

H100 = (9, 0)
MATRIX, VECTOR, PLACES = float64[:, ::1], float64[::1], int64[::1]
PAIRS = (MATRIX, PLACES, MATRIX, VECTOR, PLACES, boolean, MATRIX)
SIGNATURES = {
    "_gram": (MATRIX, PLACES, MATRIX),
    "_regress_out": (MATRIX, PLACES, MATRIX, int64),
    "_own_negentropies": (MATRIX, PLACES, MATRIX, VECTOR),
    "_rough_pairs": PAIRS,
    "_precise_pairs": PAIRS,
    "_sum_penalties": (MATRIX, PLACES, int64, int64, VECTOR),
}

if __name__ == "__main__":
    device = SimpleNamespace(compute_capability=H100)
    with patch("numba.cuda.dispatcher.get_current_device", return_value=device):
        for name, signature in SIGNATURES.items():
            ptx, _ = cuda.compile_ptx(getattr(gpu, name).py_func, signature, cc=H100)
            singles, doubles = (len(re.findall(rf"fma\.\w+\.f{bits}", ptx)) for bits in (32, 64))
            print(f"{name}: {singles} single and {doubles} double multiply-adds")
            assert name != "_rough_pairs" or singles > doubles
