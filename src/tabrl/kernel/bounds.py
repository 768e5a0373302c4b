"""A compiler that checks every subscript of an array, and that a variable is set before it is read.

Numba's own check lets a negative index wrap around, and cannot say which line failed. It reads an unset variable as 0.
"""

from collections.abc import Iterator
from typing import Any

from numba import types
from numba.core import analysis, cgutils, ir
from numba.core.compiler import DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import build_definitions
from numba.core.untyped_passes import InlineClosureLikes, IRProcessing
from numba.extending import intrinsic, lower_builtin, type_callable

from tabrl.kernel.pipeline import HelperCompiler


class OutOfRangeError(IndexError):
    """Its arguments are the file, the line and the function."""


class UnsetError(UnboundLocalError):
    """Its arguments are the file, the line and the variable."""


class CheckingCompiler(HelperCompiler):
    def define_pipelines(self) -> list[Any]:
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.add_pass_after(_InsertChecks, InlineClosureLikes)  # so comprehensions and inner functions are checked
        pipeline.finalize()
        return [pipeline]


@register_pass(mutates_CFG=False, analysis_only=False)
class _InsertChecks(FunctionPass):  # type: ignore[misc]
    _name = "tabrl_insert_checks"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        blocks, function = state.func_ir.blocks, state.func_id.func_name
        entry = blocks[min(blocks)]
        is_set = {name: entry.scope.make_temp(entry.loc) for name in sorted(_perhaps_unset(blocks))}
        for block in blocks.values():
            block.body = [
                new
                for old in block.body
                for new in (*_variable_checks(old, block.scope, is_set), *_index_check(old, block.scope, function), old)
            ]
        entry.body[:0] = [ir.Assign(ir.Const(False, entry.loc), flag, entry.loc) for flag in is_set.values()]
        state.func_ir._definitions = build_definitions(blocks)
        IRProcessing().run_pass(state)
        return True


def _perhaps_unset(blocks: dict[int, Any]) -> set[str]:
    """The variables that are read in a block, and set in none that is sure to run before it."""
    reads, writes = analysis.compute_use_defs(blocks)
    return {
        name
        for label, earlier in analysis.compute_cfg_from_blocks(blocks).dominators().items()
        for name in reads[label].difference(*(writes[other] for other in earlier - {label}))
        if "$" not in name
    }


def _variable_checks(statement: Any, scope: Any, is_set: dict[str, Any]) -> Iterator[Any]:
    """Keep a flag for each variable that may be unset, and check it where the variable is read."""
    where, assigns = statement.loc, isinstance(statement, ir.Assign)
    # A bare copy is let through: since Python 3.12, a comprehension makes one of its own variable.
    if not (assigns and isinstance(statement.value, ir.Var)):
        reader = statement.value if assigns else statement
        for variable in reader.list_vars() if isinstance(reader, ir.Inst) else ():
            if variable.name in is_set:
                yield from _call(_check_set, [is_set[variable.name]], variable.unversioned_name, scope, where)
    if assigns and statement.target.name in is_set:
        yield ir.Assign(ir.Const(True, where), is_set[statement.target.name], where)


def _index_check(statement: Any, scope: Any, function: str) -> list[Any]:
    if isinstance(statement, ir.SetItem):
        operands = [statement.target, statement.index]
    elif isinstance(statement, ir.Assign) and isinstance(statement.value, ir.Expr) and statement.value.op == "getitem":
        operands = [statement.value.value, statement.value.index]
    else:
        return []
    return _call(_check_index, operands, function, scope, statement.loc)


def _call(check: Any, operands: list[Any], name: str, scope: Any, where: Any) -> list[Any]:
    callee, place, nothing = (scope.make_temp(where) for _ in range(3))
    return [
        ir.Assign(ir.Global("check", check, where), callee, where),
        ir.Assign(ir.Const(f"{where.filename}\n{where.line}\n{name}", where), place, where),
        ir.Assign(ir.Expr.call(callee, [*operands, place], (), where), nothing, where),
    ]


def _raise_if(context: Any, builder: Any, wrong: Any, error: type, place: Any) -> None:
    with cgutils.if_unlikely(builder, wrong):
        context.call_conv.return_user_exc(builder, error, tuple(place.literal_value.rsplit("\n", 2)))


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def _check_set(typing_context: Any, is_set: Any, place: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        _raise_if(context, builder, builder.not_(arguments[0]), UnsetError, place)
        return context.get_dummy_value()

    return (types.none(types.boolean, place), generate) if isinstance(place, types.StringLiteral) else None


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def _check_index(typing_context: Any, container: Any, index: Any, place: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        several = isinstance(index, types.BaseTuple)
        values = cgutils.unpack_tuple(builder, arguments[1]) if several else [arguments[1]]
        shape = _shape(context, builder, container, arguments[0])
        for kind, value, size in zip(index if several else [index], values, shape, strict=False):
            if isinstance(kind, types.Integer):
                position = context.cast(builder, value, kind, types.intp)
                _raise_if(context, builder, builder.icmp_unsigned(">=", position, size), OutOfRangeError, place)
                builder.assume(builder.icmp_signed(">=", position, position.type(0)))
            elif isinstance(kind, types.Array) and isinstance(kind.dtype, types.Integer):
                wrong = context.compile_internal(builder, _any_outside, types.boolean(kind, types.intp), [value, size])
                _raise_if(context, builder, wrong, OutOfRangeError, place)
        return context.get_dummy_value()

    return (types.none(container, index, place), generate) if isinstance(place, types.StringLiteral) else None


def _shape(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.NumpyFlatType):
        from numba.np.arrayobj import make_array_flat_cls  # slow to import, and needed only for compiling

        array = make_array_flat_cls(kind)(context, builder, value).array
        return [context.make_array(kind.array_type)(context, builder, array).nitems]
    if isinstance(kind, types.Array):
        return cgutils.unpack_tuple(builder, context.make_array(kind)(context, builder, value).shape)
    return []


def _any_outside(positions: Any, size: int) -> bool:
    return bool(positions.size and (positions.min() < 0 or positions.max() >= size))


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
