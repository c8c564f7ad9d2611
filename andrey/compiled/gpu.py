"""The decorator for CUDA kernels, which are kept on disk as the others are."""

from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from numba import config, cuda

from andrey.compiled.cache import KernelCache


def gpu_kernel(**options: Any) -> Callable[[Callable[..., None]], Any]:
    def decorate(function: Callable[..., None]) -> Any:
        dispatcher = cuda.jit(**options)(function)
        if not config.ENABLE_CUDASIM:
            dispatcher._cache = _GpuKernelCache(function, dispatcher.targetctx.codegen())
        return dispatcher

    return decorate


class _GpuKernelCache(KernelCache):
    """The code generator adds the GPU's model and CUDA's version to an entry's name."""

    def __init__(self, function: Callable[..., None], codegen: Any) -> None:
        super().__init__(function)
        self._codegen = codegen

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        from numba.cuda.dispatcher import _Kernel

        target_context.refresh()
        stored = self._load(sig, self._codegen)
        return None if stored is None else _Kernel._rebuild(**stored)

    def save_overload(self, sig: Any, cres: Any) -> None:
        from numba.cuda.serialize import dumps

        self._save(sig, self._codegen, dumps(cres._reduce_states()))

    def _entry_name(self, sig: Any, codegen: Any) -> str:
        return f"cuda{version('numba-cuda')}-{super()._entry_name(sig, codegen)}"
