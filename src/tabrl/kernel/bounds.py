"""A compiler that checks every subscript of an array.

Numba's own check lets a negative index wrap around, and cannot say which line failed.
"""

from typing import Any

from numba import types
from numba.core import cgutils, ir
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.untyped_passes import IRProcessing
from numba.extending import intrinsic, lower_builtin, type_callable


class OutOfRangeError(IndexError):
    """Its arguments are the file, the line and the function."""


class CheckingCompiler(CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.add_pass_after(_InsertChecks, IRProcessing)
        pipeline.finalize()
        return [pipeline]


@register_pass(mutates_CFG=False, analysis_only=False)
class _InsertChecks(FunctionPass):  # type: ignore[misc]
    _name = "tabrl_insert_checks"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        function = state.func_id.func_name
        for block in state.func_ir.blocks.values():
            block.body = [new for old in block.body for new in (*_check_before(old, block.scope, function), old)]
        IRProcessing().run_pass(state)
        return True


def _check_before(statement: Any, scope: Any, function: str) -> list[Any]:
    if isinstance(statement, ir.SetItem):
        operands = [statement.target, statement.index]
    elif isinstance(statement, ir.Assign) and isinstance(statement.value, ir.Expr) and statement.value.op == "getitem":
        operands = [statement.value.value, statement.value.index]
    else:
        return []
    where = statement.loc
    check, place, nothing = (scope.make_temp(where) for _ in range(3))
    return [
        ir.Assign(ir.Global("check_index", _check_index, where), check, where),
        ir.Assign(ir.Const(f"{where.filename}\n{where.line}\n{function}", where), place, where),
        ir.Assign(ir.Expr.call(check, [*operands, place], (), where), nothing, where),
    ]


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def _check_index(typing_context: Any, container: Any, index: Any, place: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if isinstance(container, types.Array):
            shape = cgutils.unpack_tuple(builder, context.make_array(container)(context, builder, arguments[0]).shape)
            several = isinstance(index, types.BaseTuple)
            values = cgutils.unpack_tuple(builder, arguments[1]) if several else [arguments[1]]
            for kind, value, size in zip(index if several else [index], values, shape, strict=False):
                if isinstance(kind, types.Integer):
                    position = context.cast(builder, value, kind, types.intp)
                    with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", position, size)):
                        details = tuple(place.literal_value.rsplit("\n", 2))
                        context.call_conv.return_user_exc(builder, OutOfRangeError, details)
                    builder.assume(builder.icmp_signed(">=", position, position.type(0)))
        return context.get_dummy_value()

    return (types.none(container, index, place), generate) if isinstance(place, types.StringLiteral) else None


def assume(fact: Any) -> None:
    """Tell the compiler what is known to hold, so that it can drop the checks that follow from it."""
    assert fact


@type_callable(assume)  # type: ignore[untyped-decorator]
def _type_assume(context: Any) -> Any:
    return lambda fact: types.none


@lower_builtin(assume, types.boolean)  # type: ignore[untyped-decorator]
def _build_assume(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    if not context.enable_boundscheck:
        builder.assume(arguments[0])
    return context.get_dummy_value()
