"""The decorators for compiled code."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core.types import Dispatcher
from numba.core.typing.templates import AbstractTemplate, infer_global

from andrey.compiled.fingerprint import IMPLEMENTATIONS
from andrey.compiled.kernels import Kernel
from andrey.compiled.pipeline import Pipeline

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba would take `fastmath` and `forceinline` from whichever caller came first.
OPTIONS = {
    "error_model": "numpy",
    "fastmath": False,
    "forceinline": False,
    "no_cfunc_wrapper": True,
    "pipeline_class": Pipeline,
}
_KERNEL_OPTIONS = {**OPTIONS, "_nrt": True, "nogil": True}
_ROUTINE_OPTIONS = {**OPTIONS, "_nrt": False, "no_cpython_wrapper": True}

# For each operation and class of named tuple, what gives the compiler of its implementation.
_COMPILERS: dict[Callable[..., Any], dict[type, Callable[[], Any]]] = {}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It may allocate, and runs without the GIL."""
    return cast(Function, Kernel(function, _KERNEL_OPTIONS))


def table_kernel(function: Function) -> Function:
    """A kernel whose first argument is a table's values, compiled once for all their layouts."""
    return cast(Function, Kernel(function, _KERNEL_OPTIONS, takes_table=True))


def lean_kernel(function: Function) -> Function:
    """A kernel under the rules of a routine, for one that other kernels call, and do not copy."""
    return cast(Function, Kernel(function, _KERNEL_OPTIONS | {"_nrt": False}))


def routine(function: Function, **options: object) -> Function:
    """Compile a function that only compiled code calls.

    It must neither allocate nor return an array. In exchange it counts no references, which would
    otherwise cost more than most of these functions do.
    """
    compiler = _lazy_compiler(function, **options)
    _declare(function, lambda _: compiler())
    return function


def inlined(function: Function) -> Function:
    """A routine that is always copied into its callers, for one whose call would cost most."""
    return routine(function, forceinline=True)


def summing(function: Function) -> Function:
    """A routine whose sums may be taken in any order, so that its loops vectorise."""
    return routine(function, fastmath=True)


def implements(operation: Callable[..., Any], tuple_class: type) -> Callable[[Function], Function]:
    """Make the decorated function the compiled form of `operation` for one class of named tuple.

    That tuple is the first argument. Unlike passing a function, this keeps the cache working.
    """

    def register(function: Function) -> Function:
        if operation not in _COMPILERS:
            _declare(operation, lambda kinds: compiler_of(operation, kinds[0].instance_class))
        _COMPILERS.setdefault(operation, {})[tuple_class] = _lazy_compiler(function)
        IMPLEMENTATIONS[tuple_class].append(function)
        return function

    return register


def compiler_of(operation: Callable[..., Any], tuple_class: type) -> Any:
    """Numba's dispatcher for what `implements` has tied to these two."""
    if tuple_class not in _COMPILERS[operation]:
        raise TypeError(f"{tuple_class.__name__} does not implement {operation.__name__}.")
    return _COMPILERS[operation][tuple_class]()


def _lazy_compiler(function: Callable[..., Any], **options: object) -> Callable[[], Any]:
    """Most runs find their kernels in the cache, and never need it."""
    return functools.cache(lambda: numba.njit(**_ROUTINE_OPTIONS | options)(function))


def _declare(function: Callable[..., Any], compiler_for: Callable[[Any], Any]) -> None:
    """Let compiled code call it. Numba's `overload` compiles again for each kind of caller."""

    class Call(AbstractTemplate):
        key = staticmethod(function)

        def generic(self, args: Any, kws: Any) -> Any:
            return Dispatcher(compiler_for(args)).get_call_type(self.context, args, kws)

        def get_impl_key(self, sig: Any) -> Any:
            return compiler_for(sig.args).get_overload(sig)

    infer_global(function, numba.types.Function(Call))
