"""The CUDA kernels: under the simulator, compiled for a GPU, and on one if there is one."""

import os
import re
import subprocess
import sys
from importlib.util import find_spec
from types import SimpleNamespace

import lingam_plain as plain
import numpy as np
import pytest

import andrey
from andrey.errors import InputError
from andrey.methods.lingam.device import load_cuda
from andrey.methods.lingam.ordering import GAP_ERROR_MOST, GAP_ERROR_RMS, length_error
from andrey.methods.lingam.sample import Sample


@pytest.fixture
def gpu():
    try:
        load_cuda()
    except InputError:
        pytest.skip("needs a CUDA GPU")


def with_close_pair(values):
    """The last column follows the first too closely for single precision, and for updates."""
    values = plain.standardised(values)
    values[:, -1] = values[:, 0] + 1e-3 * values[:, -1]
    return values


def check_penalties(values, steps):
    """Both precisions against the plain version, as roots are taken off."""
    sample = Sample.of(values)
    residuals = load_cuda()(sample.series, sample.correlation)
    values, remaining = sample.series.T, np.arange(len(sample.series))
    for _ in range(steps):
        lengths = plain.penalties(values) ** 0.5
        rough = residuals.rough_penalties(remaining, 0.0) ** 0.5
        assert rough == pytest.approx(lengths, abs=length_error(len(remaining)))
        precise = residuals.precise_penalties(remaining[::2]) ** 0.5
        assert precise == pytest.approx(lengths[::2], abs=1e-9)
        # The most correlated variable, so that a close pair is taken apart at once.
        place = np.abs(np.triu(np.corrcoef(values.T), 1)).max(axis=1).argmax()
        residuals.remove(remaining[place])
        values = np.delete(plain.residuals(values, place), place, axis=1)
        remaining = np.delete(remaining, place)


def check_same_as_cpu(values, knowledge=None):
    on_gpu, on_cpu = (
        andrey.direct_lingam(values, device=device, knowledge=knowledge)
        for device in ("cuda", None)
    )
    assert on_gpu.metadata["causal_order"] == on_cpu.metadata["causal_order"]
    assert on_gpu.structure == on_cpu.structure
    assert [r.metadata["params"]["device"] for r in (on_gpu, on_cpu)] == ["cuda", "cpu"]


def check_in_simulator():
    # These sizes leave the last tile and the last run of rows part full.
    values = plain.model(1, 5, 75, "laplace", 3)[0]
    check_penalties(with_close_pair(values), 3)
    check_same_as_cpu(values, andrey.Knowledge(tiers=[["x0", "x2"], ["x4"]]))


def run(*arguments, **variables):
    environment = {**os.environ, **variables}
    return subprocess.run(
        [sys.executable, *arguments], env=environment, capture_output=True, text=True
    )


def test_the_simulated_kernels_give_the_plain_penalties_and_the_cpus_graph():
    # The simulator must be chosen before Numba is imported.
    finished = run(__file__, NUMBA_ENABLE_CUDASIM="1")
    assert finished.returncode == 0, finished.stderr


def test_asking_for_an_absent_gpu_is_a_clear_error():
    command = "-m andrey fit --dataset sachs --method direct_lingam --device cuda"
    finished = run(*command.split(), NUMBA_ENABLE_CUDASIM="0", CUDA_VISIBLE_DEVICES="")
    assert finished.returncode == 2
    assert "device='cuda' needs" in finished.stderr


@pytest.mark.skipif(find_spec("numba_cuda") is None, reason="needs the cuda extra")
def test_the_kernels_compile_for_a_gpu(monkeypatch):
    """The simulator runs them as Python, so it finds no fault of typing."""
    from numba import boolean, cuda, float32, float64, int64

    from andrey.methods.lingam import gpu_kernels as kernels

    matrix, vector, places, runs = float64[:, ::1], float64[::1], int64[::1], float32[:, :, ::1]
    signatures = {
        kernels.regress_out: (matrix, runs, vector, vector, vector, places, int64),
        kernels.forget: (vector, vector, places, matrix, int64),
        kernels.correlate: (matrix, places, matrix),
        kernels.rough_gaps: (runs, matrix, vector, places, matrix, int64, int64),
        kernels.precise_gaps: (matrix, vector, places, places, matrix, boolean),
        kernels.sum_penalties: (matrix, places, vector, int64),
    }
    device = SimpleNamespace(compute_capability=(9, 0))
    monkeypatch.setattr("numba.cuda.dispatcher.get_current_device", lambda: device)
    ptx = {
        kernel: cuda.compile_ptx(
            kernel.py_func,
            signature,
            fastmath=kernel is kernels.rough_gaps,
            cc=device.compute_capability,
            abi="numba",
        )[0]
        for kernel, signature in signatures.items()
    }
    assert all(".entry" in code for code in ptx.values())
    # One stray double in the inner loop would halve the speed, or worse.
    powers = len(re.findall(r"ex2\.approx\.ftz\.f32", ptx[kernels.rough_gaps]))
    assert powers >= 4
    sums_of_a_run = 8
    assert len(re.findall(r"cvt\S*\.f64\.f32", ptx[kernels.rough_gaps])) <= sums_of_a_run


@pytest.mark.parametrize("noise", plain.NOISES)
@pytest.mark.parametrize(("d", "rows"), [(4, 31), (9, 1024), (33, 1025), (6, 100_000)])
def test_a_gpu_gives_the_plain_penalties(gpu, noise, d, rows):
    values = plain.model(d, d, rows, noise, 3)[0]
    check_penalties(values, 3)
    check_penalties(with_close_pair(values), 3)


def test_a_gpu_gives_the_plain_penalties_of_more_columns_than_a_block_has_threads(gpu):
    check_penalties(plain.model(0, 261, 400)[0], 2)


@pytest.mark.parametrize("noise", [*plain.NOISES, "cauchy", "flags", "rare flags"])
def test_single_precision_on_a_gpu_stays_within_its_bounds(gpu, noise):
    rng = np.random.default_rng(0)
    if noise == "cauchy":
        values = rng.standard_cauchy((3000, 20)).cumsum(axis=1)
    elif noise == "flags":
        values = rng.integers(0, 2, (3000, 20))
    elif noise == "rare flags":
        values = 1.0 * (rng.random((3000, 20)) < 0.05)
    else:
        values = plain.model(2, 30, 500, noise, 6)[0]
    sample = Sample.of(values)
    residuals = load_cuda()(sample.series, sample.correlation)
    d = len(sample.series)
    residuals.rough_penalties(np.arange(d), 0.0)
    errors = (residuals._gaps.copy_to_host() - plain.gaps(sample.series.T))[np.triu_indices(d, 1)]
    assert np.mean(errors**2) ** 0.5 < GAP_ERROR_RMS
    assert np.abs(errors).max() < GAP_ERROR_MOST


@pytest.mark.parametrize("number", range(30))
def test_a_gpu_gives_the_cpus_order_and_graph(gpu, number):
    check_same_as_cpu(plain.assorted(number))


@pytest.mark.parametrize(
    ("d", "rows", "noise", "degree"),
    [
        (2, 50, "uniform", 1),
        (150, 1500, "laplace", 4),
        (300, 900, "gaussian", 2),
        (40, 2000, "uniform", 20),
        (10, 300_000, "student", 3),
    ],
)
def test_a_gpu_agrees_with_the_cpu_at_every_shape(gpu, d, rows, noise, degree):
    check_same_as_cpu(plain.model(3, d, rows, noise, degree)[0])


def test_a_gpu_follows_knowledge(gpu):
    tiers = [[f"x{v}" for v in range(start, start + 4)] for start in (8, 0, 14)]
    known = andrey.Knowledge(tiers=tiers, required=[("x5", "x4")])
    check_same_as_cpu(plain.model(4, 20, 1000)[0], known)


def test_a_second_process_loads_the_gpus_kernels(gpu, tmp_path):
    command = "-m andrey fit --dataset sachs --method direct_lingam --device cuda"
    first, second = (run(*command.split(), NUMBA_CACHE_DIR=str(tmp_path)) for _ in range(2))
    assert (first.returncode, second.returncode) == (0, 0), second.stderr
    assert list(tmp_path.glob("andrey/*rough_gaps-*"))
    assert "Compiling" in first.stderr
    assert "Compiling" not in second.stderr


if __name__ == "__main__":
    check_in_simulator()
