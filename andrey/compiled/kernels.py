"""The object that Python calls, which loads or compiles a kernel for the types of its arguments."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import llvmlite.binding as llvm
from numba.core.registry import CPUDispatcher
from numba.core.types import unliteral

from andrey.compiled.cache import KernelCache

KERNELS: dict[str, "Kernel"] = {}  # by full name


class Callee(NamedTuple):
    """A kernel as the machine code of another refers to it."""

    name: str
    argument_types: tuple[Any, ...]
    symbol: str

    def load(self) -> None:
        """If it has been compiled again since, it has another symbol by now."""
        compiled = KERNELS[self.name].for_types(self.argument_types)
        address = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)
        llvm.add_symbol(self.symbol, address)


class Kernel(CPUDispatcher):
    def __init__(
        self, function: Callable[..., Any], options: Mapping[str, Any], takes_table: bool = False
    ) -> None:
        options = {**options, "nopython": True}
        pipeline = options.pop("pipeline_class")
        super().__init__(function, targetoptions=options, pipeline_class=pipeline)
        self._cache, self._takes_table = KernelCache(function), takes_table
        self._full_name = f"{function.__module__}.{function.__qualname__}"
        KERNELS[self._full_name] = self

    def for_types(self, kinds: tuple[Any, ...]) -> Any:
        super().compile(kinds)
        return self.overloads[kinds]

    def compile(self, sig: tuple[Any, ...]) -> Any:
        if not self._takes_table:
            return self.for_types(sig).entry_point
        any_layout = sig[0].copy(layout="A", readonly=True)
        entry_point = self.for_types((any_layout, *sig[1:])).entry_point
        self._insert([kind._code for kind in sig], entry_point, False)  # for the next such call
        return entry_point

    def add_overload(self, cres: Any) -> None:
        symbol = cres.fndesc.llvm_func_name
        cres.library.as_callee = Callee(self._full_name, cres.signature.args, symbol)
        super().add_overload(cres)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        """Called from compiled code with a constant, it would be compiled again for that value."""
        return super().get_call_template(tuple(map(unliteral, args)), kws)
