"""Numba's compiler, without the steps that a function has no use for."""

import functools
import gc
from collections.abc import Callable
from types import CodeType
from typing import Any

from numba.core.compiler import Compiler
from numba.core.compiler_machinery import register_pass
from numba.core.typed_passes import AnnotateTypes, IRLegalization, NativeLowering, NopythonRewrites
from numba.core.untyped_passes import InlineClosureLikes

from andrey.compiled.calls import signature_in_place
from andrey.compiled.linking import KernelLibrary, RoutineLibrary
from andrey.compiled.lowering import ShortLowering


@register_pass(mutates_CFG=True, analysis_only=False)
class _ShortLoweringPass(NativeLowering):
    _name = "andrey_lowering"
    lowering_class = ShortLowering


class _QuickTyping:
    """Numba's typing context, which would try dozens of rules for each `+`, several times over."""

    def __init__(self, context: Any) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, func: Any, args: Any, kws: Any) -> Any:
        called = getattr(func, "typing_key", func)
        if getattr(called, "__module__", None) == "_operator" and not kws:
            return _signature_of_operator(self._context, func, tuple(args))
        in_place = None if kws else signature_in_place(self._context, called, args)
        return in_place or self._context.resolve_function_type(func, args, kws)


@functools.cache
def _signature_of_operator(context: Any, operator: Any, kinds: tuple[Any, ...]) -> Any:
    return context.resolve_function_type(operator, kinds, {})


class Pipeline(Compiler):
    def compile_extra(self, func: Callable[..., Any]) -> Any:
        is_routine = self.state.flags.no_cpython_wrapper
        library_class = RoutineLibrary if is_routine else KernelLibrary
        self.state.library = library_class(self.state.targetctx.codegen(), func.__qualname__)
        self.state.library.enable_object_caching()
        self.state.typingctx = _QuickTyping(self.state.typingctx)
        # The compiler makes millions of objects, which the collector would visit again and again.
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(func)
        finally:
            if was_collecting:
                gc.enable()

    def define_pipelines(self) -> list[Any]:
        useless = [AnnotateTypes]
        if not any(isinstance(value, CodeType) for value in self.state.func_id.code.co_consts):
            useless.append(InlineClosureLikes)
        if not self.state.flags.nrt:
            # One fuses arithmetic on whole arrays, and the other says where each is freed.
            useless += [NopythonRewrites, IRLegalization]
        [steps] = super().define_pipelines()
        steps.passes = [
            (_ShortLoweringPass if step is NativeLowering else step, description)
            for step, description in steps.passes
            if step not in useless
        ]
        steps.finalize()
        return [steps]
