"""What can be read off the source. Names only say where to put a hook: what is seen there decides."""

import ast
import re

STEP = re.compile(r"(\w*_)?step(_env\w*)?|(take|do|apply|perform|execute)_action|move|transition|\w*feedback", re.I)
RESET = re.compile(r"(env_)?(reset|restart)(_env\w*|_game)?", re.I)
SEED = re.compile(r"seed|default_rng|RandomState|Random")
DRAW = re.compile(r"random|rand|uniform|random_sample")
EPSILON = re.compile(r"(^|_)(eps|ε)|explor", re.I)
REWARD = re.compile(r"(?!.*(total|sum|ep|cum|avg|mean|all|rewards))(r|r_\w+|\w+_r|.*rew.*|.*shaped.*)", re.I)
ACTS = re.compile(r"choose|select|policy|greedy|train|learn")
STATE = re.compile(r"s|\w*state|pos\w*", re.I)
ACTION = re.compile(r"a|act|\w*action\w*", re.I)
LOOKS_AHEAD = re.compile(r"gamma|discount|target|error|delta|^td", re.I)
COMPILED = re.compile(r"jit|vectorize")
ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
WAYS_OUT = (ast.Break, ast.Return, ast.Raise, ast.Yield, ast.YieldFrom)


def roles(call: ast.Call, results: list[ast.expr]) -> tuple[int | None, int | None, int | None]:
    """If this is a step: which of its arguments are the state and the action, and which result is the reward."""
    given = [*map(last_name, call.args), *(keyword.arg or "" for keyword in call.keywords)]
    varying = [at for at, argument in enumerate(call.args) if not isinstance(argument, ast.Constant)]
    unnamed = varying[-1] if varying else 0 if given else None
    action = next((at for at, name in enumerate(given) if ACTION.fullmatch(name)), unnamed)
    unnamed = 0 if len(given) == 2 and action == 1 else None
    state = next((at for at, name in enumerate(given) if STATE.fullmatch(name) and at != action), unnamed)
    names = [last_name(result) for result in results[:2]]
    if len(names) < 2 or names[1] in ("c", "col"):  # then `r` is a row
        return state, action, None
    return state, action, next((at for at in (1, 0) if REWARD.fullmatch(names[at])), None)


def shared_names(module: ast.Module) -> set[str]:
    """Those that a function can set outside itself."""
    return {*node.names for node in ast.walk(module) if isinstance(node, ast.Global | ast.Nonlocal)}


def is_endless(loop: ast.While, shared: set[str]) -> bool:
    """As in `while episode < 500`, where nothing in the loop sets `episode`, and there is no other way out."""
    test = loop.test
    if not (isinstance(test, ast.Compare) and all(isinstance(each, ORDERINGS) for each in test.ops)):
        return False
    sides, inside = [test.left, *test.comparators], list(ast.walk(loop))
    if not all(isinstance(side, ast.Name | ast.Constant) for side in sides) or _can_leave(loop):
        return False
    changing = {node.id for node in inside if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load)}
    return (changing | shared).isdisjoint(map(last_name, sides))


def _can_leave(loop: ast.While) -> bool:
    inside = [*ast.walk(statement) for statement in loop.body]
    inner = [*node.body for node in inside if isinstance(node, ast.For | ast.While)]
    not_ours = {node for statement in inner for node in ast.walk(statement) if isinstance(node, ast.Break)}
    calls = {last_name(node.func) for node in inside if isinstance(node, ast.Call)}
    return any(isinstance(node, WAYS_OUT) and node not in not_ours for node in inside) or bool(calls & {"exit", "quit"})


def mentions_epsilon(code: str) -> bool:
    return any(map(EPSILON.search, re.findall(r"\w+", code)))


def is_draw(node: ast.expr) -> bool:
    return isinstance(node, ast.Call) and bool(DRAW.fullmatch(last_name(node.func)))


def last_name(node: ast.expr) -> str:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""
