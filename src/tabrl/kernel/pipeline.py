"""Numba's compiler, less the work that kernels have no use for. That cuts a fifth from the wait on first use.

Numba optimises every function and makes machine code of it, then does both again inside each caller. A helper is only
ever inlined, so here that is done once, for the kernel.
"""

import gc
from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _Code(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        """Numba builds an optimiser for every function, even for one that is only declared."""
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration:
                passes, builder = self._codegen._function_pass_manager()
                passes.run(function, builder)


class _HelperCode(_Code):
    """It is linked into its callers, and never loaded."""

    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def finalize(self) -> None:
        for library in dict.fromkeys(self._linking_libraries):
            self._final_module.link_in(library._get_module_for_linking(), preserve=True)
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0


class HelperCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _HelperCode(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class KernelCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Code(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        was_collecting = gc.isenabled()
        gc.disable()  # compiling makes millions of objects, and the collector would go through them again and again
        try:
            compiled = super().compile_extra(function)
        finally:
            if was_collecting:
                gc.enable()
        for environment in compiled._find_referenced_environments():  # the helpers' constants, which `print` needs
            compiled.codegen.set_env(environment.env_name, environment)
        return compiled
