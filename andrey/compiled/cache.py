"""Compiled kernels on disk.

An entry is one file, named after all that went into it: its source, its arguments' types, the
compiler and the processor. So no failed write and no race can put old code under a current name.
"""

import functools
import hashlib
import pickle
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from numba.core.sigutils import normalize_signature

from andrey.compiled.fingerprint import fingerprint
from andrey.compiled.team import TEAM
from andrey.errors import InputError
from andrey.files import write_atomically
from andrey.messages import say

_CHECKSUM_BYTES = 32
_SETTINGS = ("BOUNDSCHECK", "DEBUGINFO_DEFAULT", "LOOP_VECTORIZE", "OPT", "SLP_VECTORIZE")

_say_once = functools.cache(say)


class KernelCache(NullCache):
    """Takes the place of Numba's own cache, for one function."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba would first import its whole compiler, which takes longer than most searches do.
        # Loading needs only the runtime.
        rtsys.initialize(target_context)
        stored = self._load(sig, target_context.codegen())
        if stored is None:
            return None
        callees, compiled = stored
        for callee in callees:
            callee.load()
        return CompileResult._rebuild(target_context, *compiled)

    def save_overload(self, sig: Any, cres: Any) -> None:
        if cres.library.has_dynamic_globals:  # addresses that hold in this process alone
            TEAM.release(self._entry_name(sig, cres.codegen))
        else:
            self._save(sig, cres.codegen, dumps((cres.library.callees, cres._reduce())))

    def _load(self, sig: Any, codegen: Any) -> Any:
        name = self._entry_name(sig, codegen)
        if (stored := _read(name)) is not None:
            return stored
        _say_once("Compiling for this machine. That happens once; later runs start at once.")
        TEAM.claim(name)
        if (stored := _read(name)) is not None:  # another process had claimed it first
            TEAM.release(name)
        return stored

    def _save(self, sig: Any, codegen: Any, payload: bytes) -> None:
        name = self._entry_name(sig, codegen)
        for folder in _folders():
            try:
                folder.mkdir(parents=True, exist_ok=True)
                write_atomically(folder / name, hashlib.sha256(payload).digest() + payload)
                TEAM.release(name)
                return
            except (OSError, InputError):
                continue
        TEAM.leave()
        _say_once(
            "Compiled code cannot be saved, so every run compiles again. Free some disk space, or "
            "set NUMBA_CACHE_DIR to a writable folder."
        )

    def _entry_name(self, sig: Any, codegen: Any) -> str:
        source = fingerprint(self._function, normalize_signature(sig)[0])
        versions = sys.implementation.cache_tag, numba.__version__, llvmlite.__version__
        settings = [getattr(numba.config, name) for name in _SETTINGS]
        key = source, versions, np.__version__, settings, codegen.magic_tuple()
        digest = hashlib.sha256(repr(key).encode()).hexdigest()[:32]
        return f"{self._function.__name__.strip('_<>')}-{digest}.kernel"


def _folders() -> Iterator[Path]:
    """Entries are looked for in each of these, and saved in the first that takes them."""
    if numba.config.CACHE_DIR:
        yield Path(numba.config.CACHE_DIR) / "andrey"
        return
    yield Path(__file__).parents[1] / "__pycache__"

    import platformdirs

    yield platformdirs.user_cache_path("andrey") / "kernels"


def _read(name: str) -> Any:
    for folder in _folders():
        if (payload := _read_intact(folder / name)) is not None:
            return pickle.loads(payload)
    return None


def _read_intact(path: Path) -> bytes | None:
    try:
        content = path.read_bytes()
    except OSError:
        return None
    checksum, payload = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
    return payload if hashlib.sha256(payload).digest() == checksum else None
