"""A digest of everything that goes into a kernel's machine code.

Numba alone watches only the file that defines a function. It would not notice a change to a routine
in another file, or to a constant, though it copies both into the kernel.
"""

import functools
import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core.extending import _Intrinsic

# For each class of named tuple, the functions that `implements` has tied to it.
IMPLEMENTATIONS: defaultdict[type, list[Callable[..., Any]]] = defaultdict(list)

# Their versions stand for their code.
_LIBRARIES = ("builtins", "functools", "llvmlite", "math", "numba", "numpy")
_PLAIN = (bool, int, float, complex, str, bytes, type(None), np.generic, np.dtype)
_CACHED_FUNCTION: Any = type(functools.cache(print))
_COMPILER = "__init__ calls indexing kernels linking lowering pipeline tuples variables".split()


def fingerprint(function: Callable[..., Any], argument_types: Iterable[Any]) -> str:
    """Of the function, of all that it can reach, and of the named tuples that it is given."""
    digest = hashlib.sha256()
    for name in _COMPILER:
        digest.update(_file_digest(str(Path(__file__).with_stem(name))))
    waiting: list[Any] = [function, *argument_types]
    seen: dict[int, int] = {}
    for thing in waiting:
        if isinstance(thing, FunctionType | type):
            if id(thing) in seen:
                digest.update(f"again {seen[id(thing)]};".encode())
                continue
            seen[id(thing)] = len(seen)
        description, parts = _describe(thing)
        digest.update(f"{description!r} of {len(parts)};".encode())
        waiting += parts
    return digest.hexdigest()


def _describe(thing: Any) -> tuple[object, list[Any]]:
    """What can be written down of a thing, and its parts, which are described in their turn."""
    if isinstance(thing, _PLAIN):
        return thing, []
    if isinstance(thing, tuple | list):
        return type(thing).__name__, list(thing)
    if isinstance(thing, frozenset):
        return sorted(map(repr, thing)), []
    if isinstance(thing, np.ndarray):
        return (thing.dtype, thing.shape, thing.tobytes()), []
    if isinstance(thing, CodeType):
        return (thing.co_code, thing.co_names), list(thing.co_consts)
    if hasattr(thing, "py_func"):  # for the processor or for a GPU
        return "kernel", [thing.py_func]
    if isinstance(thing, _CACHED_FUNCTION):
        return "cached", [thing.__wrapped__]
    if isinstance(thing, _Intrinsic):
        return "intrinsic", [thing._defn]
    if isinstance(thing, numba.types.BaseNamedTuple):
        return "named tuple", [thing.instance_class, *thing.types]
    if isinstance(thing, numba.types.BaseTuple):
        return "tuple", list(thing.types)
    if isinstance(thing, numba.types.Type):
        return str(thing), []
    if isinstance(thing, type):
        name = thing.__module__, thing.__qualname__, getattr(thing, "_fields", ())
        return name, IMPLEMENTATIONS.get(thing, [])
    if isinstance(thing, FunctionType) and not _is_library(thing.__module__):
        # The file has the decorator's options. The code is what runs, should the file be newer.
        cells = [cell.cell_contents for cell in thing.__closure__ or ()]
        parts = [thing.__code__, thing.__defaults__, *cells, *_globals_of(thing)]
        return (thing.__qualname__, _file_digest(thing.__code__.co_filename)), parts
    return getattr(thing, "__name__", type(thing).__name__), []


def _globals_of(function: FunctionType) -> Iterator[Any]:
    names = sorted(set(_names_in(function.__code__)))
    modules = [function.__globals__]
    for namespace in modules:
        for value in (namespace[name] for name in names if name in namespace):
            yield value
            is_ours = isinstance(value, ModuleType) and not _is_library(value.__name__)
            if is_ours and all(vars(value) is not known for known in modules):
                modules.append(vars(value))


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _is_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] in _LIBRARIES


@functools.cache
def _file_digest(path: str) -> bytes:
    """A function typed into a prompt has no file."""
    return hashlib.sha256(Path(path).read_bytes()).digest() if Path(path).is_file() else b""
