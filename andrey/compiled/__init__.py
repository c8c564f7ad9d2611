"""The decorators for compiled code."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, TypeVar

import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.types import unliteral
from numba.extending import overload, register_jitable

from andrey.compiled.cache import KernelCache
from andrey.compiled.fingerprint import IMPLEMENTATIONS

Function = TypeVar("Function", bound=Callable[..., Any])

OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_LEAN_OPTIONS = {**OPTIONS, "_nrt": False}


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
    dispatcher._cache = KernelCache(function)
    return dispatcher


def routine(function: Function) -> Function:
    """Compile a function that only compiled code calls.

    It must neither allocate nor return an array. In exchange it counts no references, which would
    otherwise cost more than most of these functions do.
    """
    return register_jitable(**ROUTINE_OPTIONS)(function)


def inlined(function: Function) -> Function:
    """A routine that is copied into its callers, where passing its many arrays would cost most."""
    return register_jitable(**ROUTINE_OPTIONS, forceinline=True)(function)


def summing(function: Function) -> Function:
    """A routine whose sums may be taken in any order, so that its loops vectorise."""
    return register_jitable(**ROUTINE_OPTIONS, fastmath=True)(function)


def implements(operation: Callable[..., Any], tuple_class: type) -> Callable[[Function], Function]:
    """Make the decorated function the compiled form of `operation` for one class of named tuple.

    That tuple is the first argument. Unlike passing a function, this keeps the cache working.
    """

    def register(function: Function) -> Function:
        @overload(operation, jit_options=ROUTINE_OPTIONS, strict=False)
        def choose(*types: Any) -> Function | None:
            return function if types[0].instance_class is tuple_class else None

        IMPLEMENTATIONS[tuple_class].append(function)
        return function

    return register
