"""Compiling a kernel: a function that Python calls."""

from typing import Any

from numba.core import typing
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import CPUDispatcher

from palace_gym.compiled import unboxing  # noqa: F401  (it registers itself)
from palace_gym.compiled.parts import part_type
from palace_gym.compiled.passes import Compiler, shrink
from palace_gym.compiled.references import passed_as


class Kernel(CPUDispatcher):  # type: ignore[misc]
    def __init__(self, function: Any, local_types: dict[str, Any], options: dict[str, bool]) -> None:
        """Numba unpickles it with these arguments."""
        super().__init__(function, local_types, options, _KernelCompiler)
        self._as_part = part_type(function, allocates=options["_nrt"])

    @property
    def _numba_type_(self) -> Any:
        """To another kernel it is a part."""
        return self._as_part


class _KernelCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        kinds = self.state.args
        self.state.args = tuple(map(passed_as, kinds))
        self.state.library = _KernelLibrary(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        compiled = super().compile_extra(function)
        return compiled._replace(signature=typing.signature(compiled.signature.return_type, *kinds))


class _KernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    """Numba optimises each function fully, and then the whole twice. Once is enough."""

    def _optimize_functions(self, module: Any) -> None:
        shrink(module, self._codegen)

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)
