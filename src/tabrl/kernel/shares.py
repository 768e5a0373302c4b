"""One run's share of arrays that are kept for many runs at once."""

import operator
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

_for_each_copy: set[type] = set()


def for_each_copy[Class: type](cls: Class) -> Class:
    """Mark a named tuple whose arrays have an axis for the copies of the world, after the axis for the runs."""
    _for_each_copy.add(cls)
    return cls


def is_for_each_copy(cls: type) -> bool:
    return cls in _for_each_copy


def share[Tree](tree: Tree, run: int, copy: int) -> Tree:
    """The same nest of tuples, with each array replaced by the run's part of it. Numbers pass through."""
    return _share(tree, (run,), (run, copy))  # type: ignore[no-any-return]


def _share(tree: Any, index: tuple[int, ...], copy_index: tuple[int, ...]) -> Any:
    if not isinstance(tree, tuple):
        return tree[index] if getattr(tree, "ndim", 0) else tree
    parts = [_share(part, copy_index if is_for_each_copy(type(tree)) else index, copy_index) for part in tree]
    return getattr(tree, "_make", tuple)(parts)


# Numba cannot recurse over a tuple of mixed types, so it is told the type of the result, and how to build it.


def _share_type(tree: Any, axes: int = 1) -> Any:
    if isinstance(tree, types.Array):
        return tree.copy(ndim=tree.ndim - axes)
    if not isinstance(tree, types.BaseTuple):
        return tree
    cls = getattr(tree, "instance_class", None)
    return types.BaseTuple.from_types([_share_type(part, 2 if cls in _for_each_copy else axes) for part in tree], cls)


@type_callable(share)  # type: ignore[untyped-decorator]
def _type_share(context: Any) -> Any:
    return lambda tree, run, copy: _share_type(tree)


@lower_builtin(share, types.Any, types.Integer, types.Integer)  # type: ignore[untyped-decorator]
def _build_share(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    where = [context.cast(builder, arguments[i], signature.args[i], types.uintp) for i in (1, 2)]

    def build(whole: Any, part: Any, value: Any) -> Any:
        if isinstance(whole, types.Array):
            index = types.UniTuple(types.uintp, whole.ndim - part.ndim)
            getitem = context.get_function(operator.getitem, part(whole, index))
            return getitem(builder, [value, context.make_tuple(builder, index, where[: len(index)])])
        if isinstance(whole, types.BaseTuple):
            members = zip(whole, part, cgutils.unpack_tuple(builder, value, len(whole)), strict=True)
            return context.make_tuple(builder, part, [build(*member) for member in members])
        return value

    return build(signature.args[0], signature.return_type, arguments[0])
