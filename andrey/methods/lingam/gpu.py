"""DirectLiNGAM's penalties on a CUDA GPU, from all pairs. The rows never leave the device."""

import math
import warnings
from typing import Any

import numpy as np
from numba import cuda

from andrey.methods.lingam import gpu_kernels as kernels
from andrey.methods.lingam.gpu_kernels import LANES, RUN, THREADS, TILE
from andrey.methods.lingam.ordering import TOO_SMALL_TO_UPDATE


class GpuResiduals:
    def __init__(self, series: np.ndarray, correlation: np.ndarray) -> None:
        d, rows = series.shape
        self._series, self._correlation = cuda.to_device(series), cuda.to_device(correlation)
        runs = math.ceil(rows / (RUN * LANES))
        self._singles = cuda.device_array((d, runs, RUN * LANES), np.float32)
        self._gaps = cuda.device_array((d, d))
        self._own, self._slopes, self._shares, self._sums = (cuda.device_array(d) for _ in range(4))
        self._variables, self._candidates = (cuda.device_array(d, np.int64) for _ in range(2))
        self._shrinkage = np.ones(d)  # the share of each variance left since the last correlating
        self._remaining = np.arange(d)
        self._regress_out(-1)

    def rough_penalties(self, candidates: np.ndarray, margin: float) -> np.ndarray:
        count = len(self._remaining)
        tiles = math.ceil(count / TILE)
        arrays = self._singles, self._correlation, self._own, self._variables, self._gaps
        rows = self._series.shape[1]
        _launch(kernels.rough_gaps, (tiles, tiles), (LANES, TILE, TILE), *arrays, count, rows)
        penalties = self._penalties(candidates)
        # NaN marks a candidate with a partner too close for single precision.
        if (is_open := np.isnan(penalties)).any():
            penalties[is_open] = self._refined(candidates[is_open], keeps_rough=True)
        return penalties

    def precise_penalties(self, candidates: np.ndarray) -> np.ndarray:
        return self._refined(candidates, keeps_rough=False)

    def remove(self, root: int) -> None:
        remaining = self._remaining = self._remaining[self._remaining != root]
        self._regress_out(root)
        self._shrinkage[remaining] *= self._shares.copy_to_host()[remaining]
        count, shared = len(remaining), (self._variables, self._correlation)
        if self._shrinkage[remaining].min() < TOO_SMALL_TO_UPDATE:
            _launch(kernels.correlate, (count, count), THREADS, self._series, *shared)
            self._shrinkage[:] = 1
        else:
            _launch(kernels.forget, count, THREADS, self._slopes, self._shares, *shared, count)

    def _regress_out(self, root: int) -> None:
        self._upload(self._remaining, self._variables)
        arrays = self._series, self._singles, self._own, self._slopes, self._shares
        _launch(kernels.regress_out, len(self._remaining), THREADS, *arrays, self._variables, root)

    def _refined(self, candidates: np.ndarray, keeps_rough: bool) -> np.ndarray:
        """The penalties, once the candidates' gaps are taken in double precision."""
        self._upload(candidates, self._candidates)
        arrays = self._series, self._own, self._candidates, self._variables, self._gaps
        grid = len(self._remaining), len(candidates)
        _launch(kernels.precise_gaps, grid, THREADS, *arrays, keeps_rough)
        return self._penalties(candidates)

    def _penalties(self, candidates: np.ndarray) -> np.ndarray:
        count = len(self._remaining)
        arrays = self._gaps, self._variables, self._sums
        _launch(kernels.sum_penalties, count, THREADS, *arrays, count)
        return self._sums.copy_to_host()[candidates]

    @staticmethod
    def _upload(variables: np.ndarray, buffer: Any) -> None:
        """Fill the start of a buffer. Allocating one at each step would cost more."""
        buffer.copy_to_device(np.pad(variables, (0, len(buffer) - len(variables))))


def _launch(kernel: Any, grid: Any, block: Any, *arguments: Any) -> None:
    with warnings.catch_warnings():
        # The last steps have few variables, and cannot fill the device.
        warnings.filterwarnings("ignore", message=".*Grid size")
        kernel[grid, block](*arguments)
