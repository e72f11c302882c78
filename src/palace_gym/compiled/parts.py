"""Compiling a part of a kernel no further than its kernel needs.

Numba optimises every function with a copy of all that it calls, and makes machine code of that. A part is
only ever linked into a kernel, which does both again. So for a part both are left out.
"""

from typing import Any

from llvmlite import binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, Flags

_DEFAULT_FLAGS: dict[str, Any] = Flags().values()


class PartCompiler(Compiler):  # type: ignore[misc]
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.state.flags = _QuickFlags(self.state.flags)

    def define_pipelines(self) -> Any:
        self.state.library = _PartLibrary(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        return super().define_pipelines()


class _QuickFlags(Flags):  # type: ignore[misc]
    """Typing compares the flags at each try of each overload, which would take a seventh of all compiling."""

    def values(self) -> dict[str, Any]:
        return _DEFAULT_FLAGS | self._values  # type: ignore[no-any-return]


class _PartLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        """Only what shrinks the code most, since every caller gets a copy."""
        module.data_layout = self._codegen._data_layout
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.add_instruction_combine_pass()
        passes.run(module, llvm.create_pass_builder(self._codegen._tm, llvm.create_pipeline_tuning_options()))

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    @property
    def codegen(self) -> Any:
        """Numba asks it to hand the machine code its environment, and there is none."""
        return self

    def set_env(self, name: str, environment: Any) -> None:
        pass


PART_OPTIONS = {"_nrt": False, "pipeline_class": PartCompiler}
INLINED_OPTIONS = PART_OPTIONS | {"forceinline": True}
