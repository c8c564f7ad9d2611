"""The CUDA kernels, under the simulator. It must be chosen before Numba is imported."""

import os
import subprocess
import sys

import lingam_plain as plain
import numpy as np
import pytest

import andrey
from andrey.methods.lingam.sample import Sample


def check_kernels():
    from andrey.methods.lingam.gpu import GpuResiduals

    # These sizes leave the last tile, block of pairs and run of rows part full.
    values = plain.model(1, 5, 75, "laplace", 3)[0]
    series = Sample.of(values).series
    residuals = GpuResiduals(series)
    rough = residuals.rough_penalties(np.arange(5), 0.0)
    assert rough**0.5 == pytest.approx(plain.penalties(series.T) ** 0.5, abs=1e-6)
    residuals.remove(2)
    expected = plain.penalties(np.delete(plain.residuals(series.T, 2), 2, axis=1))[[0, 3]]
    assert residuals.precise_penalties(np.array([0, 4])) == pytest.approx(expected, rel=1e-9)

    for known in (None, andrey.Knowledge(tiers=[["x0", "x2"], ["x4"]])):
        on_gpu, on_cpu = (
            andrey.direct_lingam(values, device=d, knowledge=known) for d in ("cuda", None)
        )
        assert on_gpu.metadata["causal_order"] == on_cpu.metadata["causal_order"]
        assert on_gpu.structure == on_cpu.structure
        assert [r.metadata["params"]["device"] for r in (on_gpu, on_cpu)] == ["cuda", "cpu"]


def run(*arguments, **variables):
    environment = {**os.environ, **variables}
    return subprocess.run(
        [sys.executable, *arguments], env=environment, capture_output=True, text=True
    )


def test_the_kernels_give_the_plain_penalties_and_the_cpus_graph():
    finished = run(__file__, NUMBA_ENABLE_CUDASIM="1")
    assert finished.returncode == 0, finished.stderr


def test_asking_for_an_absent_gpu_is_a_clear_error():
    command = "-m andrey fit --dataset sachs --method direct_lingam --device cuda"
    finished = run(*command.split(), NUMBA_ENABLE_CUDASIM="0", CUDA_VISIBLE_DEVICES="")
    assert finished.returncode == 2
    assert "device='cuda' needs" in finished.stderr


if __name__ == "__main__":
    check_kernels()
