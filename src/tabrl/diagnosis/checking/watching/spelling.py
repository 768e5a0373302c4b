"""The names that are worth a hook. They only say where to look: what is seen there decides."""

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


def mentions_epsilon(code: str) -> bool:
    return any(map(EPSILON.search, re.findall(r"\w+", code)))


def is_draw(node: ast.expr) -> bool:
    return isinstance(node, ast.Call) and bool(DRAW.fullmatch(last_name(node.func)))


def last_name(node: ast.expr) -> str:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""
