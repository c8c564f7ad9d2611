"""DirectLiNGAM's inner loops: are they vectorised, and how far does single precision move a gap?

`python qa/lingam_kernels.py`. The first check reads x86-64 or AArch64 assembly.
"""

import re

import numba
import numpy as np

import andrey
from andrey.compiled import OPTIONS
from andrey.methods.lingam import cpu
from andrey.methods.lingam.ordering import GAP_ERROR_MOST, GAP_ERROR_RMS, find_order
from andrey.methods.lingam.sample import Sample

VECTOR_MULTIPLY_ADD = {
    "single": r"vfn?m(?:add|sub)\d+ps.*%[yz]mm|fml[as].*\.4s",
    "double": r"vfn?m(?:add|sub)\d+pd.*%[yz]mm|fml[as].*\.2d",
}


def check_assembly():
    andrey.direct_lingam(andrey.data.load_dataset("sachs").table)
    # Compiled afresh, because cached code cannot be inspected.
    race = numba.njit(**OPTIONS)(cpu._run_race.py_func)
    race.compile(cpu._run_race.signatures[0])
    assembly = race.inspect_asm(race.signatures[0])
    for precision, pattern in VECTOR_MULTIPLY_ADD.items():
        count = len(re.findall(pattern, assembly))
        print(f"{count} vector multiply-adds in {precision} precision")
        assert count >= 18
    assert not re.search(r"\b_?(expf?|log1pf?|logf|coshf?)\b", assembly)


class Measuring(cpu.CpuResiduals):
    """Compares every pair's gap in the two precisions, at every step."""

    def rough_penalties(self, candidates, margin):
        super().rough_penalties(candidates, np.inf)
        state = self._state
        rough = state.gaps[np.ix_(candidates, candidates)]
        precise = np.zeros(rough.shape)
        state.gaps[:] = np.nan
        self._run(lambda worker: cpu._precise_gaps(state, candidates, candidates, precise, worker))
        self.errors += (rough - precise)[np.triu_indices(len(candidates), 1)].tolist()
        return super().rough_penalties(candidates, margin)


def tables():
    rng = np.random.default_rng(0)
    for noise in ("uniform", "laplace", "exponential", "gaussian"):
        for n, degree in [(50, 2), (4000, 2), (500, 6)]:
            data = andrey.data.simulate("lingam_sf", d=30, n=n, noise=noise, degree=degree)
            yield f"{noise}, {n} rows", data.table
    yield "sachs", andrey.data.load_dataset("sachs").table
    yield "cauchy", rng.standard_cauchy((3000, 20)).cumsum(axis=1)
    yield "flags", rng.integers(0, 2, (3000, 20))


def check_errors():
    for name, table in tables():
        sample = Sample.of(table)
        residuals = Measuring(sample.series, sample.correlation, 1)
        residuals.errors = []
        find_order(residuals, np.zeros(sample.correlation.shape, bool))
        rms, most = np.mean(np.square(residuals.errors)) ** 0.5, np.abs(residuals.errors).max()
        print(f"{name}: root mean square {rms:.1e}, largest {most:.1e}")
        assert rms < GAP_ERROR_RMS
        assert most < GAP_ERROR_MOST


if __name__ == "__main__":
    check_assembly()
    check_errors()
