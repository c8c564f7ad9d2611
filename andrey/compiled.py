"""The decorators for compiled code, and the disk cache behind them."""

import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar

import numba
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys
from numba.core.types import unliteral
from numba.extending import overload, register_jitable

from andrey.messages import say

Function = TypeVar("Function", bound=Callable[..., Any])

OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_LEAN_OPTIONS = {**OPTIONS, "_nrt": False}

_PACKAGE = Path(__file__).parent
_WITHOUT_KERNELS = {"adapters", "bench", "campaigns", "cli", "viz"}


class _PartOfKernels(JITCodeLibrary):
    """A routine's code, which every kernel that calls it copies, optimises and translates.

    Numba would also do that for the routine alone, with all it calls, and never run the result.
    """

    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _RoutineCompiler(Compiler):
    def __init__(self, typing: Any, target: Any, library: Any, *others: Any) -> None:
        super().__init__(typing, target, _PartOfKernels(target.codegen(), "routine"), *others)


ROUTINE_OPTIONS = {**_LEAN_OPTIONS, "pipeline_class": _RoutineCompiler}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It may allocate, and runs without the GIL."""
    return _cached(function, _nrt=True, **OPTIONS)


def lean_kernel(function: Function) -> Function:
    """A kernel under the rules of a routine, for one that compiled code also calls often."""
    return _cached(function, **_LEAN_OPTIONS)


def _cached(function: Function, **options: object) -> Function:
    dispatcher = numba.njit(nogil=True, **options)(function)
    # Called from compiled code with a constant, it would be compiled once more for that value.
    resolve = dispatcher.get_call_template
    dispatcher.get_call_template = lambda args, kws: resolve(tuple(map(unliteral, args)), kws)
    try:
        dispatcher._cache = _PackageCache(function)
    except RuntimeError:
        _say_once(
            "No folder for compiled code is writable, so every run compiles again. "
            "Set NUMBA_CACHE_DIR to a writable folder."
        )
    return dispatcher


def routine(function: Function) -> Function:
    """Compile a function that only compiled code calls.

    It must neither allocate nor return an array. In exchange it counts no references, which would
    otherwise cost more than most of these functions do.
    """
    return register_jitable(**ROUTINE_OPTIONS)(function)


def implements(operation: Callable[..., Any], tuple_class: type) -> Callable[[Function], Function]:
    """Make the decorated function the compiled form of `operation` for one class of named tuple.

    That tuple is the first argument. Unlike passing a function, this keeps the cache working.
    """

    def register(function: Function) -> Function:
        @overload(operation, jit_options=ROUTINE_OPTIONS, strict=False)
        def choose(*types: Any) -> Function | None:
            return function if types[0].instance_class is tuple_class else None

        return function

    return register


def is_compiling() -> bool:
    """Whether another thread is compiling."""
    is_free = global_compiler_lock._lock.acquire(blocking=False)
    if is_free:
        global_compiler_lock._lock.release()
    return not is_free


class _PackageCache(FunctionCache):
    """Numba's cache, expiring when any source of the library changes.

    Numba alone watches only the file that defines a function, not the files of what it calls.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file._source_stamp = _source_fingerprint()

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba would first import its whole compiler, which takes longer than most searches do.
        # Loading needs only the runtime.
        rtsys.initialize(target_context)
        compiled = None
        with self._guard_against_spurious_io_errors():
            compiled = self._load_overload(sig, target_context)
        if compiled is None:
            _say_once("Compiling for this machine. That happens once; later runs start at once.")
        return compiled


@functools.cache
def _source_fingerprint() -> str:
    digest = hashlib.sha256(b"checked" if numba.config.BOUNDSCHECK else b"")
    for path in sorted(_PACKAGE.rglob("*.py")):
        if path.relative_to(_PACKAGE).parts[0] not in _WITHOUT_KERNELS:
            digest.update(path.read_bytes())
    return digest.hexdigest()


_say_once = functools.cache(say)
