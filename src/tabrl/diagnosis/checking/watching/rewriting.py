"""Putting hooks into the program's syntax tree, in memory. Each does what the original did, and takes a note."""

import ast
import builtins
import re
from importlib.util import decode_source
from types import CodeType
from typing import Any

from tabrl.diagnosis.checking.record import Loop, Place
from tabrl.diagnosis.checking.watching import spelling
from tabrl.diagnosis.checking.watching.chance import Chance
from tabrl.diagnosis.checking.watching.environments import Call, Environments
from tabrl.diagnosis.checking.watching.hints import Probe
from tabrl.diagnosis.checking.watching.log import Log
from tabrl.diagnosis.checking.watching.spelling import last_name
from tabrl.diagnosis.checking.watching.writes import Assignment, Tables


class Hooks:
    def __init__(self, log: Log) -> None:
        self.log = log
        self.chance = Chance(log)
        self.environments = Environments(log, self.chance)
        self.tables = Tables(log)
        self.probes: list[Probe] = []
        self.lines: dict[str, list[str]] = {}
        self.loops: list[Loop] = []  # inner ones first
        self.first_ties: list[Place] = []
        self.shared_names: set[str] = set()  # of every cell and module so far
        self.count = 0

    def compile(self, source: str | bytes, file: str) -> CodeType:
        tree = ast.parse(source, file)
        self.shared_names |= spelling.shared_names(tree)
        self.lines[file] = (decode_source(source) if isinstance(source, bytes) else source).split("\n")
        return compile(ast.fix_missing_locations(Rewriter(self, file).visit(tree)), file, "exec", dont_inherit=True)

    def place(self, file: str, line: int) -> Place:
        lines = self.lines.get(file, [])
        return Place(file, line, lines[line - 1].strip() if 0 < line <= len(lines) else "")

    def name_for(self, hook: Any) -> ast.expr:
        """A built-in name is in reach from any scope, and leaves the program's own namespaces as they were."""
        self.count += 1
        name = f"__tabrl_{self.count}__"
        setattr(builtins, name, hook)
        return ast.Name(name, ast.Load())


class Rewriter(ast.NodeTransformer):
    def __init__(self, hooks: Hooks, file: str) -> None:
        self.hooks, self.file = hooks, file
        self.guarded = False  # within a `try` that may catch what is outdated
        self.in_world = False  # within the code of an environment, whose rewards and chances are not the agent's
        self.draws: set[str] = set()  # names that hold a random number
        self.targets: dict[ast.AST, list[ast.expr]] = {}  # where each expression's value goes

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        compiled = any(spelling.COMPILED.search(ast.unparse(decorator)) for decorator in node.decorator_list)
        return node if compiled else self._visit_body(node, is_world=bool(spelling.STEP.fullmatch(node.name)))

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        methods = {each.name for each in node.body if isinstance(each, ast.FunctionDef)}
        return self._visit_body(
            node, is_world={"reset", "step"} <= methods and not any(map(spelling.ACTS.search, methods))
        )

    def visit_While(self, node: ast.While) -> ast.AST:
        endless = not self.guarded and spelling.is_endless(node, self.hooks.shared_names)
        self.generic_visit(node)
        self.hooks.loops.append(Loop(self.hooks.place(self.file, node.lineno), node.end_lineno or node.lineno, endless))
        return node

    def visit_Match(self, node: ast.Match) -> ast.AST:
        patterns = [case.pattern for case in node.cases]  # which may hold no calls
        for case in node.cases:
            case.pattern = ast.MatchAs()
        self.generic_visit(node)
        for case, pattern in zip(node.cases, patterns, strict=True):
            case.pattern = pattern
        return node

    def visit_Try(self, node: ast.Try) -> ast.AST:
        was = self.guarded
        self.guarded |= any("KeyboardInterrupt" not in ast.unparse(each.type or ast.Pass()) for each in node.handlers)
        self.generic_visit(node)
        self.guarded = was
        return node

    def visit_Import(self, node: ast.Import) -> Any:
        statements: list[ast.AST] = []
        for alias in node.names:
            if self._is_old_gym(alias.name, node):
                new = ast.alias(alias.name.replace("gym", "gymnasium", 1), alias.asname)
                statements.append(ast.Import([new] if alias.asname else [new, ast.alias("gymnasium", "gym")]))
            else:
                statements.append(ast.Import([alias]))
        return [ast.copy_location(statement, node) for statement in statements]

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST:
        if node.module and not node.level and self._is_old_gym(node.module, node):
            node.module = node.module.replace("gym", "gymnasium", 1)
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        """Follow what may be a shaped reward, as in `shaped = reward - 0.01`."""
        target = node.targets[0]
        names = target.elts if isinstance(target, ast.Tuple | ast.List) else [target]
        if not any(isinstance(name, ast.Starred) for name in names):
            self.targets[node.value] = names
        if spelling.is_draw(node.value):
            self.draws.add(last_name(target))
        words = [last_name(part) for part in ast.walk(node.value) if isinstance(part, ast.expr)]
        from_reward = any(map(spelling.REWARD.fullmatch, words)) and not any(
            map(spelling.LOOKS_AHEAD.search, [*words, last_name(target)])
        )
        self.generic_visit(node)
        if isinstance(target, ast.Name) and from_reward and not self.in_world:
            node.value = self._probed(node.value, "reward")
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        self.targets[node.value] = [node.target]
        return self.generic_visit(node)

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        """Send a write through an `Assignment`."""
        if not isinstance(node.ctx, ast.Store):
            return self.generic_visit(node)
        root, keys = node.value, [node.slice]
        while isinstance(root, ast.Subscript):
            keys.insert(0, root.slice)
            root = root.value
        name = re.sub(r"\.i?(loc|at)$", "", ast.unparse(root))
        *outer, key = (self.visit(key) for key in keys)
        node.value = self.hooks.name_for(Assignment(self.hooks.tables, self._place(node), name))
        node.slice = ast.Tuple([self.visit(root), ast.Tuple(outer, ast.Load()), key], ast.Load())
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        """Send `make`, `reset`, `step` and seeding through their hooks: `env.step(a)` is `hook(call, env.step, a)`."""
        name, environments, names = last_name(node.func), self.hooks.environments, self.targets.get(node, [])
        if name == "seed" and "seed" in self.hooks.log.job.mends and isinstance(node.func, ast.Attribute):
            name = self._mend_seed(node, node.func)
        roles = spelling.roles(node, names)
        if isinstance(node.func, ast.Attribute):
            node.func.value = self.visit(node.func.value)
        self.targets |= {argument: [argument] for argument in node.args if isinstance(argument, ast.Call)}
        node.args = [self.visit(argument) for argument in node.args]
        node.keywords = [self.visit(keyword) for keyword in node.keywords]
        self._look_into(node, name, names)
        if spelling.SEED.fullmatch(name):
            return self._through(self.hooks.chance.seed, self._place(node), node)
        is_step = name == "step" or (spelling.STEP.fullmatch(name) and not self.in_world)
        hook = environments.step if is_step else environments.reset if spelling.RESET.fullmatch(name) else None
        if hook is None and name != "make":
            return node
        return self._through(hook or environments.make, Call(self._place(node), len(names), self.guarded, *roles), node)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        """Follow the number that a random draw is compared to, which may be ε."""
        sides = [node.left, *node.comparators]
        draws = [spelling.is_draw(side) or (isinstance(side, ast.Name) and side.id in self.draws) for side in sides]
        bound = sides[1] if draws[0] else sides[0]
        worlds_own = self.in_world and not spelling.mentions_epsilon(ast.unparse(bound))
        if sorted(draws) != [False, True] or worlds_own:
            return self.generic_visit(node)
        if isinstance(bound, ast.BinOp) and isinstance(bound.op, ast.Sub) and ast.unparse(bound.left) in ("1", "1.0"):
            bound.right = self._probed(bound.right, "threshold")
        elif draws[0]:
            node.comparators = [self._probed(bound, "threshold")]
        else:
            node.left = self._probed(bound, "threshold")
        return node

    def visit_Name(self, node: ast.Name | ast.Attribute) -> ast.AST:
        name = last_name(node)
        kind = "epsilon" if spelling.EPSILON.search(name) else "reward" if spelling.REWARD.fullmatch(name) else None
        return self._probed(node, kind) if kind and isinstance(node.ctx, ast.Load) else node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        return self.visit_Name(node)

    def _look_into(self, call: ast.Call, name: str, targets: list[ast.expr]) -> None:
        """Note a cell's default, an update that is rounded, and a choice that gives ties to the first action."""
        given = call.args
        if name in ("get", "setdefault") and len(given) == 2 and ast.unparse(given[1]) not in ("0", "0.0"):
            given[1] = self._probed(given[1], "default")
        if name in ("int", "round") and len(given) == 1 and targets and isinstance(targets[0], ast.Subscript):
            given[0] = self._probed(given[0], "unrounded")
        if name in ("argmax", "idxmax", "index") or (name == "max" and any(k.arg == "key" for k in call.keywords)):
            self.hooks.first_ties.append(self.hooks.place(self.file, call.lineno))

    def _mend_seed(self, node: ast.Call, method: ast.Attribute) -> str:
        if "env" in last_name(method.value).lower() and len(node.args) == 1:
            problem = "Environments no longer have seed(), so the program stops here."
            self.hooks.log.slip("old-api", self._place(node), problem, "Write `env.reset(seed=...)`, once.")
            method.attr, node.args, node.keywords = "reset", [], [ast.keyword("seed", node.args[0])]
        return method.attr

    def _visit_body(self, node: ast.AST, is_world: bool) -> ast.AST:
        was, self.in_world = self.in_world, self.in_world or is_world
        self.generic_visit(node)
        self.in_world = was
        return node

    def _is_old_gym(self, module: str, node: ast.stmt) -> bool:
        if module.partition(".")[0] != "gym" or self.guarded:
            return False
        problem = "The gym package is no longer kept up, and Gymnasium has replaced it. This was checked on Gymnasium."
        self.hooks.log.slip("old-api", self._place(node), problem, "Write `import gymnasium as gym`.")
        return True

    def _place(self, node: ast.expr | ast.stmt) -> int:
        return self.hooks.log.place(self.hooks.place(self.file, node.lineno))

    def _through(self, hook: Any, about: Any, node: ast.Call) -> ast.Call:
        node.func, node.args = self.hooks.name_for(hook), [self.hooks.name_for(about), node.func, *node.args]
        return node

    def _probed(self, node: ast.expr, kind: str) -> ast.expr:
        if isinstance(node, ast.Starred):
            return node
        probe = Probe(self.hooks.log, kind, self._place(node))
        self.hooks.probes.append(probe)
        return ast.copy_location(ast.Call(self.hooks.name_for(probe.see), [node], []), node)
