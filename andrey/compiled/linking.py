"""From LLVM's instructions to machine code, optimising each kernel once and as a whole.

Numba would optimise and translate every routine alone as well, with all that it calls. A kernel
that calls another kernel calls its machine code, and so compiles none of it again.
"""

from types import SimpleNamespace
from typing import Any

import llvmlite.binding as llvm
from numba import config
from numba.core.codegen import JITCodeLibrary


class _Library(JITCodeLibrary):
    def _optimize_functions(self, ll_module: Any) -> None:
        """Only shrink the function, since several kernels may copy it."""
        ll_module.data_layout = self._codegen._data_layout
        passes = llvm.create_new_module_pass_manager()
        passes.add_dead_code_elimination_pass()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.run(ll_module, self._codegen._pass_builder())

    def _link_callees(self, module: Any) -> list[Any]:
        """Copy in all that it reaches, but for other kernels, whose `Callee`s are returned."""
        reached = list(dict.fromkeys(self._linking_libraries))
        for library in reached:
            if isinstance(library, RoutineLibrary):
                callees = dict.fromkeys(library._linking_libraries)
                reached += [callee for callee in callees if callee not in reached]
        routines = [library for library in reached if isinstance(library, RoutineLibrary)]
        for library in routines:
            module.link_in(library._final_module, preserve=True)
        # These come last, because LLVM takes from them only what has been asked for.
        for library in reached:
            if library not in routines and not hasattr(library, "as_callee"):
                module.link_in(library._get_module_for_linking(), preserve=True)
        return [library.as_callee for library in reached if hasattr(library, "as_callee")]


class RoutineLibrary(_Library):
    """A routine's instructions, which each kernel that reaches it copies."""

    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """For a caller that Numba's own pipeline compiles."""
        module = self._final_module.clone()
        self._link_callees(module)
        for function in _exported(module):
            function.linkage = "linkonce_odr"
        return module


class KernelLibrary(_Library):
    def finalize(self) -> None:
        module = self._final_module
        own = {function.name for function in _exported(module)}
        self.callees = self._link_callees(module)
        for function in _exported(module):
            if function.name not in own:
                # LLVM may then fit it to its few callers. Were it "internal", it would keep its
                # name, and the loader would give that altered code to later callers of the routine.
                function.linkage = "private"
        self._optimize_final_module()
        self._finalize_final_module()

    def _optimize_final_module(self) -> None:
        """In one round, where Numba takes two. LLVM's third level made no kernel faster."""
        tuning = llvm.create_pipeline_tuning_options(min(config.OPT, 2))
        tuning.loop_vectorization = bool(config.LOOP_VECTORIZE)
        tuning.slp_vectorization = bool(config.SLP_VECTORIZE)
        builder = llvm.create_pass_builder(self._codegen._tm, tuning)
        passes = builder.getModulePassManager()
        passes.add_refprune_pass()
        passes.run(self._final_module, builder)


def _exported(module: Any) -> list[Any]:
    defined = [function for function in module.functions if not function.is_declaration]
    return [function for function in defined if function.linkage == llvm.Linkage.external]
