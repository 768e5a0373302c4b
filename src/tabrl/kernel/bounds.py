"""A compiler that checks every subscript of an array, every divisor, and that a variable is set before it is read.

Numba's own checks let a negative index wrap around, and cannot say which line failed. It reads an unset variable as 0.
"""

import dis
import operator
from collections.abc import Iterator
from types import CodeType
from typing import Any

from numba import types
from numba.core import analysis, cgutils, ir
from numba.core.compiler import DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import build_definitions
from numba.core.untyped_passes import InlineClosureLikes, IRProcessing
from numba.extending import intrinsic, lower_builtin, type_callable
lazy from numba.np.arrayobj import make_array_flat_cls

from tabrl.kernel.pipeline import HelperCompiler

type Check = tuple[Any, list[Any], str]  # a checker, the variables that it takes, and what to say if it fails

OUT_OF_RANGE = "an index is negative or past the end of its table"
NO_LINE = -1  # of the copies that Numba adds
DIVISIONS = (operator.truediv, operator.floordiv, operator.mod, operator.itruediv, operator.ifloordiv, operator.imod)


class SlipError(Exception):
    """A failed check. Its arguments are the file, the line, the function and what went wrong."""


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
        blocks, excused = state.func_ir.blocks, {NO_LINE, *_comprehension_lines(state.func_id.code)}
        entry = blocks[min(blocks)]
        is_set = {name: entry.scope.make_temp(entry.loc) for name in sorted(_perhaps_unset(blocks))}

        def with_checks(statement: Any) -> Iterator[Any]:
            checks = [*_variable_checks(statement, is_set, excused), *_index_checks(statement)]
            if state.flags.error_model == "python":  # otherwise, dividing by zero is meant to give inf
                checks += _divisor_checks(statement)
            for check in checks:
                yield from _call(check, entry.scope, statement.loc, state.func_id.func_name)
            yield statement
            if isinstance(statement, ir.Assign) and statement.target.name in is_set:
                yield ir.Assign(ir.Const(True, statement.loc), is_set[statement.target.name], statement.loc)

        for block in blocks.values():
            block.body = [*with_checks(old) for old in block.body]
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


def _comprehension_lines(code: CodeType) -> Iterator[int | None]:
    """A comprehension first copies its own variable aside, whether that is set or not."""
    for instruction in dis.get_instructions(code):
        if instruction.opname == "LOAD_FAST_AND_CLEAR" and instruction.positions:
            yield instruction.positions.lineno
        elif isinstance(instruction.argval, CodeType):
            yield from _comprehension_lines(instruction.argval)


def _variable_checks(statement: Any, is_set: dict[str, Any], excused: set[int | None]) -> Iterator[Check]:
    """Each variable that may be unset has a flag, which is checked where the variable is read."""
    reader = statement.value if isinstance(statement, ir.Assign) else statement
    if isinstance(reader, ir.Var):
        variables = [] if statement.loc.line in excused else [reader]
    else:
        variables = reader.list_vars() if isinstance(reader, ir.Inst) else []
    for variable in variables:
        if variable.name in is_set:
            complaint = f"{variable.unversioned_name} has no value yet. Set it in every case"
            yield _check_not_zero, [is_set[variable.name]], complaint


def _index_checks(statement: Any) -> Iterator[Check]:
    if isinstance(statement, ir.SetItem):
        yield _check_index, [statement.target, statement.index], OUT_OF_RANGE
    elif read := _expression(statement, "getitem"):
        yield _check_index, [read.value, read.index], OUT_OF_RANGE


def _divisor_checks(statement: Any) -> Iterator[Check]:
    arithmetic = _expression(statement, "binop", "inplace_binop")
    if arithmetic and arithmetic.fn in DIVISIONS:
        yield _check_not_zero, [arithmetic.rhs], "it divides by zero"


def _expression(statement: Any, *kinds: str) -> Any:
    is_expression = isinstance(statement, ir.Assign) and isinstance(statement.value, ir.Expr)
    return statement.value if is_expression and statement.value.op in kinds else None


def _call(check: Check, scope: Any, where: Any, function: str) -> Iterator[Any]:
    checker, operands, complaint = check
    callee, slip, nothing = (scope.make_temp(where) for _ in range(3))
    yield ir.Assign(ir.Global("check", checker, where), callee, where)
    yield ir.Assign(ir.Const(f"{where.filename}\n{where.line}\n{function}\n{complaint}", where), slip, where)
    yield ir.Assign(ir.Expr.call(callee, [*operands, slip], (), where), nothing, where)


def _raise_if(context: Any, builder: Any, wrong: Any, slip: Any) -> None:
    with cgutils.if_unlikely(builder, wrong):
        context.call_conv.return_user_exc(builder, SlipError, tuple(slip.literal_value.rsplit("\n", 3)))


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def _check_not_zero(typing_context: Any, value: Any, slip: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if isinstance(value, types.Boolean | types.Integer | types.Float):
            _raise_if(context, builder, cgutils.is_scalar_zero(builder, arguments[0]), slip)
        return context.get_dummy_value()

    return (types.none(value, slip), generate) if isinstance(slip, types.StringLiteral) else None


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def _check_index(typing_context: Any, container: Any, index: Any, slip: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        several = isinstance(index, types.BaseTuple)
        values = cgutils.unpack_tuple(builder, arguments[1]) if several else [arguments[1]]
        shape = _shape(context, builder, container, arguments[0])
        for kind, value, size in zip(index if several else [index], values, shape, strict=False):
            if isinstance(kind, types.Integer):
                position = context.cast(builder, value, kind, types.intp)
                _raise_if(context, builder, builder.icmp_unsigned(">=", position, size), slip)
                builder.assume(builder.icmp_signed(">=", position, position.type(0)))
            elif isinstance(kind, types.Array) and isinstance(kind.dtype, types.Integer):
                wrong = context.compile_internal(builder, _any_outside, types.boolean(kind, types.intp), [value, size])
                _raise_if(context, builder, wrong, slip)
        return context.get_dummy_value()

    return (types.none(container, index, slip), generate) if isinstance(slip, types.StringLiteral) else None


def _shape(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.NumpyFlatType):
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
