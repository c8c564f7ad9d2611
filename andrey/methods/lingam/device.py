"""Finding a CUDA GPU, or saying what is missing."""

from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec

import numba
import numpy as np

from andrey.errors import InputError
from andrey.methods.lingam.ordering import Residuals


def load_cuda() -> Callable[[np.ndarray, np.ndarray], Residuals]:
    """What puts standardised series and their correlations on the GPU."""
    if find_spec("numba_cuda") is None and not numba.config.ENABLE_CUDASIM:
        raise InputError(
            "device='cuda' needs numba-cuda. Pass device='cpu', or in a clone of Andrey, run: "
            'pip install ".[cuda]"'
        )
    try:
        reason = "" if import_module("numba.cuda").is_available() else "none was found"
    except Exception as error:  # a missing driver or library has no one exception type
        reason = f"CUDA did not start ({error})"
    if reason:
        raise InputError(
            f"device='cuda' needs an NVIDIA GPU and its driver, but {reason}. Pass device='cpu'."
        )
    return import_module("andrey.methods.lingam.gpu").GpuResiduals
