"""Programs that cross every rule and mistake with a random draw of habits."""

import random
from textwrap import indent

from diagnosis.corpus.case import Case

TD = ("q-learning", "sarsa", "expected-sarsa", "double-q")
RULES = (*TD, "monte-carlo")
MISTAKES = {
    None: RULES,
    "old-api": RULES,
    "retired-id": RULES,
    "wrong-next-state": TD,
    "argmax-as-value": ("q-learning",),
    "missing-subtraction": RULES,
    "state-not-advanced": RULES,
    "bootstraps-past-end": TD,
    "truncation-as-end": TD,
    "sarsa-action-redrawn": ("sarsa",),
    "epsilon-inverted": RULES,
    "integer-table": RULES,
    "first-tie-starves": RULES,
    "last-visit": ("monte-carlo",),
    "reseeded-every-episode": RULES,
}
OWN_WORLD = """
class Corridor:
    def reset(self, seed=None):
        if seed is not None:
            self.rng = random.Random(seed)
        self.x, self.y, self.age = 0, 0, 0
        return (0, 0), {}

    def step(self, action):
        action = self.rng.randrange(4) if self.rng.random() < 0.1 else action
        dx, dy = [(0, 1), (1, 0), (0, -1), (-1, 0)][action]
        self.x, self.y, self.age = min(3, max(0, self.x + dx)), min(3, max(0, self.y + dy)), self.age + 1
        home = (self.x, self.y) == (3, 3)
        return (self.x, self.y), 5.0 if home else -0.5, home, self.age >= 25, {}
"""
# How to make it, its shape, its actions, and enough episodes.
WORLDS = {
    "cliff": ('gym.make("CliffWalking-v1", max_episode_steps=60)', (48,), 4, 60),
    "taxi": ('gym.make("Taxi-v4", max_episode_steps=60)', (500,), 6, 150),
    "lake": ('gym.make("FrozenLake-v1", desc=["SFF", "FHF", "FFG"])', (9,), 4, 400),
    "blackjack": ('gym.make("Blackjack-v1")', (32, 11, 2), 2, 2500),
    "own": ("Corridor()", (4, 4), 4, 150),
    "far lake": ('gym.make("FrozenLake-v1", map_name="8x8", is_slippery=False)', (64,), 4, 40),
}
SHOWS_IN = {
    "old-api": ["cliff", "taxi", "lake"],
    "retired-id": ["cliff", "taxi"],
    "state-not-advanced": ["cliff", "taxi", "lake", "own"],
    "bootstraps-past-end": ["lake", "blackjack", "own"],
    "truncation-as-end": ["cliff", "taxi", "own"],
    "first-tie-starves": ["far lake"],
    "last-visit": ["cliff", "taxi", "lake", "own"],
    "reseeded-every-episode": ["taxi", "lake", "blackjack", "own"],
    "epsilon-inverted": ["cliff", "taxi", "own", "blackjack"],
}
# How to make it, read a cell, and write one.
TABLES = {
    "array": ("np.full(SHAPE + (N,), START, dtype=float)", "{t}[{s}][{a}]", None),
    "float32": ("np.full(SHAPE + (N,), START, dtype=np.float32)", "{t}[{s}][{a}]", None),
    "random": ("np.random.uniform(-1, 1, SHAPE + (N,))", "{t}[{s}][{a}]", None),
    "rows": ("defaultdict(lambda: [START] * N)", "{t}[{s}][{a}]", None),
    "array rows": ("defaultdict(lambda: np.full(N, START))", "{t}[{s}][{a}]", None),
    "named rows": ("defaultdict(lambda: dict.fromkeys(range(N), START))", "{t}[str({s})][{a}]", None),
    "pairs": ("{}", "{t}.get(({s}, {a}), START)", "{t}[{s}, {a}]"),
    "default pairs": ("defaultdict(lambda: START)", "{t}[{a}, {s}]", None),
    "whole": ("np.full(SHAPE + (N,), 0)", "{t}[{s}][{a}]", None),
}
ALPHAS = {
    "constant": "ALPHA",
    "by episode": "max(0.05, ALPHA * 0.995**episode)",
    "by step": "ALPHA / (1 + steps / 5000)",
    "1/n": "1 / visits[s, a]",
    "power": "visits[s, a] ** -0.7",
}


def generated(copies=1):
    """For each rule, six correct programs and one with each mistake that it can have."""
    for copy in range(copies):
        for fault, rules in MISTAKES.items():
            for rule in rules:
                for extra in range(1 if fault else 6):
                    yield build(f"{rule}/{fault or 'correct'}/{copy}.{extra}", rule, fault)


def build(name, rule, fault):
    draw = random.Random(name)
    world = draw.choice(SHOWS_IN.get(fault, list(WORLDS)[:-1]))
    table = "whole" if fault == "integer-table" else draw.choice(list(TABLES)[:-1])
    start, pace = draw.choice([0.0, 0.0, 0.0, 2.0]), draw.choice(["constant"] * 5 + list(ALPHAS))
    if fault == "first-tie-starves":
        table, start = "array", 0.0
    if fault == "bootstraps-past-end" and world != "blackjack":
        start = 2.0
    alpha, gamma = draw.choice([0.1, 0.25, 0.35, 0.6]), draw.choice([0.8, 0.9, 0.93, 0.99, 1.0])
    make, shape, actions, episodes = WORLDS[world]
    if fault == "retired-id":
        make = make.replace("-v1", "-v0").replace("-v4", "-v3")
    ties = "best[0]" if fault == "first-tie-starves" else "random.choice(best)"
    epsilon = draw.choice(["0.15", "0.3", "max(0.05, 0.5 * 0.98**episode)"])
    new_table, read, _ = TABLES[table]
    old = fault == "old-api"
    header = f"""import random
from collections import defaultdict
import numpy as np
{OWN_WORLD if world == "own" else "import gymnasium as gym"}
SHAPE, N, START, ALPHA, GAMMA = {shape}, {actions}, {start}, {alpha}, {gamma}
random.seed(1)
np.random.seed(1)

def row(table, s):
    return [{read.format(t="table", s="s", a="a")} for a in range(N)]

def choose(tables, s, epsilon):
    if random.random() {">" if fault == "epsilon-inverted" else "<"} epsilon:
        return random.randrange(N)
    values = [sum(each) for each in zip(*(row(table, s) for table in tables))]
    best = [a for a in range(N) if values[a] == max(values)] or [0]
    return {ties}
"""
    one_step, after_episode = _learning(draw, rule, fault, table, pace)
    body = f"""env = {make}
tables = [{new_table} for _ in range({2 if rule == "double-q" else 1})]
Q = tables[0]
visits, steps = defaultdict(int), 0
env.reset(seed=1)
for episode in range({episodes}):
    epsilon = {epsilon}
    {"s" if old else "s, _"} = env.reset({"seed=7" if fault == "reseeded-every-episode" else ""})
    a, path, done = choose(tables, s, epsilon), [], False
    while not done:
        {"s2, r, terminated, info" if old else "s2, r, terminated, truncated, info"} = env.step(a)
        done = {"terminated" if old else "terminated or truncated"}
        steps += 1
        {"a2 = choose(tables, s2, epsilon)" if rule == "sarsa" else ""}
{indent(one_step, " " * 8)}
        {"" if fault == "state-not-advanced" else "s = s2"}
        a = {"a2" if rule == "sarsa" and fault != "sarsa-action-redrawn" else "choose(tables, s, epsilon)"}
{indent(after_episode, " " * 4)}
"""
    if draw.random() < 0.5:
        body = f'def main():\n{indent(body, "    ")}\n\nif __name__ == "__main__":\n    main()\n'
    habits = f"{name} ({world}, {table}, α {pace}, start {start})"
    return Case(habits, f"{header}\n{body}", fault, rule, alpha if pace == "constant" else None, gamma)


def _learning(draw, rule, fault, table, pace):
    _, read, write = TABLES[table]
    old, cell = read.format(t="Q", s="s", a="a"), (write or read).format(t="Q", s="s", a="a")
    forms = [
        f"{cell} = {old} + alpha * (target - {old})",
        f"{cell} = (1 - alpha) * {old} + alpha * target",
        f"error = target - {old}\n{cell} = {old} + alpha * error",
        *([f"{cell} = (1 - alpha) * {old}\n{cell} += alpha * target"] if fault != "integer-table" else []),
    ]
    form = f"{cell} = {old} + alpha * target" if fault == "missing-subtraction" else draw.choice(forms)
    update = f"visits[s, a] += 1\nalpha = {ALPHAS[pace]}\n{form}"
    if rule == "monte-carlo":
        keeps = {"first": "(s, a) not in pairs[:t]", "every": "True", "last": "(s, a) not in pairs[t + 1 :]"}
        keep = keeps["last" if fault == "last-visit" else draw.choice(["first", "every"])]
        return "path.append((s, a, r))", (
            "target, pairs = 0, [step[:2] for step in path]\nfor t in reversed(range(len(path))):\n"
            f"    s, a, r = path[t]\n    target = r + GAMMA * target\n    if {keep}:\n{indent(update, ' ' * 8)}"
        )
    ahead = "s" if fault == "wrong-next-state" else "s2"
    future = {
        "q-learning": f"{'np.argmax' if fault == 'argmax-as-value' else 'max'}(row(Q, {ahead}))",
        "sarsa": f"row(Q, {ahead})[a2]",
        "expected-sarsa": f"((1 - epsilon) * max(row(Q, {ahead})) + epsilon * sum(row(Q, {ahead})) / N)",
        "double-q": f"row(other, {ahead})[np.argmax(row(Q, {ahead}))]",
    }[rule]
    coin = "Q, other = tables if random.random() < 0.5 else tables[::-1]\n" if rule == "double-q" else ""
    ended = {"bootstraps-past-end": "False", "truncation-as-end": "done"}.get(fault, "terminated")
    return f"{coin}target = r if {ended} else r + GAMMA * {future}\n{update}", ""
