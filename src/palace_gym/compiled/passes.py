"""The passes of Numba's compiler that kernels need, which are under half of them.

So a kernel has no closure, comprehension, `with`, `try` or `isinstance`, and raises only with constants.
"""

from typing import Any

from llvmlite import binding as llvm
from numba.core import typed_passes as typed
from numba.core import untyped_passes as untyped
from numba.core.compiler import CompilerBase, Flags
from numba.core.compiler_machinery import PassManager, register_pass

from palace_gym.compiled.lowering import Lowering
from palace_gym.compiled.typing_context import TypingContext

_DEFAULT_FLAGS: dict[str, Any] = Flags().values()


class Compiler(CompilerBase):  # type: ignore[misc]
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        state = self.state
        state.flags = _Flags(state.flags)
        state.typingctx = TypingContext(state.typingctx, state.flags.nrt)
        state.targetctx = state.targetctx.subtarget(typing_context=state.typingctx)

    def define_pipelines(self) -> Any:
        manager = PassManager("nopython")
        manager.add_pass(untyped.TranslateByteCode)
        manager.add_pass(untyped.FixupArgs)
        manager.add_pass(untyped.IRProcessing)
        manager.add_pass(untyped.DeadBranchPrune)
        manager.add_pass(untyped.GenericRewrites)
        manager.add_pass(untyped.ReconstructSSA)
        manager.add_pass(typed.NopythonTypeInference)
        manager.add_pass(typed.PreLowerStripPhis)
        if self.state.flags.nrt:
            manager.add_pass(typed.IRLegalization)  # it ends each variable's life, to count references
        manager.add_pass(_LoweringPass)
        manager.add_pass(typed.NoPythonBackend)
        manager.finalize()
        return [manager]


@register_pass(mutates_CFG=True, analysis_only=False)
class _LoweringPass(typed.NativeLowering):  # type: ignore[misc]
    _name = "palace_gym_lowering"
    lowering_class = Lowering


class _Flags(Flags):  # type: ignore[misc]
    """Typing compares the flags at each try of each overload, and Numba's own take long to list."""

    def values(self) -> dict[str, Any]:
        return _DEFAULT_FLAGS | self._values  # type: ignore[no-any-return]


def shrink(module: Any, codegen: Any) -> None:
    """The cheap passes of LLVM that shrink a function most."""
    module.data_layout = codegen._data_layout
    passes = llvm.create_new_module_pass_manager()
    passes.add_sroa_pass()
    passes.add_simplify_cfg_pass()
    passes.add_instruction_combine_pass()
    passes.add_refprune_pass()
    passes.run(module, llvm.create_pass_builder(codegen._tm, llvm.create_pipeline_tuning_options()))
