"""Compiling a part of a kernel no further than its kernel needs.

Numba optimises every function with a copy of all that it calls, and makes machine code of that. A part is
only ever linked into a kernel, which does both again. So for a part both are left out, and
the kernel links each part once.
"""

from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

from llvmlite import binding as llvm
from numba.core import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Flags
from numba.core.imputils import impl_ret_borrowed
from numba.core.registry import cpu_target
from numba.core.types.misc import VarArg
from numba.core.typing.templates import AbstractTemplate
from numba.extending import lower_builtin

from palace_gym.compiled.lowering import ATTRIBUTES
from palace_gym.compiled.passes import Compiler, shrink


def part_type(function: Callable[..., Any], allocates: bool = False, inlining: str | None = None) -> Any:
    """What `function` is to the kernels that call it. `inlining` is an attribute of LLVM's."""

    @cache
    def compiled(kinds: tuple[Any, ...]) -> Any:
        flags = Flags()
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
        flags.nrt = allocates
        contexts = cpu_target.typing_context, cpu_target.target_context
        compiler = _PartCompiler(*contexts, None, kinds, None, flags, {})
        compiler.state.metadata[ATTRIBUTES] = [inlining] if inlining else []
        return compiler.compile_extra(function)

    class Call(AbstractTemplate):  # type: ignore[misc]
        key = staticmethod(function)

        def generic(self, kinds: tuple[Any, ...], named: dict[str, Any]) -> Any:
            return None if named else compiled(tuple(map(_widened, kinds))).signature

    @lower_builtin(function, VarArg(types.Any))  # type: ignore[untyped-decorator]
    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        form = compiled(signature.args)
        context.add_linking_libs([form.library])
        result = context.call_internal(builder, form.fndesc, signature, values)
        # Without counting references, a part can only return arrays that it was given.
        return result if allocates else impl_ret_borrowed(context, builder, signature.return_type, result)

    return types.Function(Call)


def _widened(kind: Any) -> Any:
    """Numba computes in 64 bits anyway, so one compiled form can serve every signed integer."""
    return types.int64 if kind in (types.int8, types.int16, types.int32) else kind


class _PartCompiler(Compiler):
    def define_pipelines(self) -> Any:
        self.state.library = _PartLibrary(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        return super().define_pipelines()


class _PartLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        shrink(module, self._codegen)

    def finalize(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """The part with all that it calls. Only a kernel asks for that."""
        module = self._final_module.clone()
        for library in self.called:
            own = (
                library._final_module
                if isinstance(library, _PartLibrary)
                else library._get_module_for_linking()
            )
            module.link_in(own, preserve=True)
        for function in module.functions:
            if not function.is_declaration and function.linkage == llvm.Linkage.external:
                function.linkage = "linkonce_odr"
        return module

    @cached_property
    def called(self) -> dict[Any, None]:
        """The libraries of all that it reaches, each once and in a fixed order."""
        called = dict.fromkeys(self._linking_libraries)
        for library in self._linking_libraries:
            if isinstance(library, _PartLibrary):
                called |= library.called
        return called

    @property
    def codegen(self) -> Any:
        """With the next two: Numba asks for an overload's machine code, and there is none."""
        return self

    def set_env(self, name: str, environment: Any) -> None:
        pass

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


# For an `overload`, which chooses a part by the types of its arguments.
INLINED_OPTIONS = {
    "_nrt": False,
    "pipeline_class": _PartCompiler,
    "no_cfunc_wrapper": True,
    "forceinline": True,
}
