"""Mistakes in seeding."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from tabrl.diagnosis.checking.arrays import decides
from tabrl.diagnosis.checking.mistakes.wording import finding
from tabrl.diagnosis.checking.record import Record
from tabrl.diagnosis.checking.run import Run
from tabrl.diagnosis.checking.study import Study
from tabrl.diagnosis.findings import Finding

HOW_TO_SEED = {
    "random": "`random.seed(0)`",
    "numpy": "`np.random.seed(0)`",
    "generator": "`default_rng(0)`, or a seed for whichever generator it makes",
    "world": "`env.reset(seed=0)`",
    "actions": "`env.action_space.seed(0)`",
}
FEWEST_EPISODES = 10


def reseeded_every_episode(study: Study) -> Finding | None:
    run = study.run
    moments: dict[tuple[int, str, Hashable], set[int]] = defaultdict(set)
    openings = set(run.times[run.first].tolist())
    for place, source, seed, steps in run.record.seedings:
        if seed is not None and steps in openings:
            moments[place, source, seed].add(steps)
    habits = [habit for habit, steps in moments.items() if len(steps) >= max(FEWEST_EPISODES, 0.9 * run.n_episodes)]
    opening = run.steps[run.first]
    if len(set(opening["before"])) > 1 or decides(opening["action"], opening["after"]) < 1:
        habits = [habit for habit in habits if habit[1] != "world"]  # it takes its chance from elsewhere
    harmful = [habit for habit in habits if habit[1] != "world" or has_chance(run)]
    if not habits:
        return None
    place, source, seed = (harmful or habits)[0]
    where, fix = run.record.places[place], "Give the seed once, before the first episode."
    given = f"The seed {seed} is given again in every episode"
    if not harmful:
        message = f"{given}. That is harmless only because this world has no chance in it."
        return finding("reseeded-every-episode", "note", where, message, fix)
    effect = "has the same start and the same luck" if source == "world" else "draws the same random numbers"
    shown = [run.describe(step) for step in np.flatnonzero(run.first)[-2:]]
    return finding("reseeded-every-episode", "fault", where, f"{given}, so each one {effect}.", fix, *shown)


def unseeded(record: Record, studies: Sequence[Study]) -> Finding | None:
    sources = [each for each in record.unseeded if each != "world" or any(has_chance(one.run) for one in studies)]
    if not sources or not studies:
        return None
    fix = f"Once, at the start, use: {'; '.join(HOW_TO_SEED[source] for source in sources)}."
    return finding("unseeded", "note", None, "Not all of its chance is seeded, so this run cannot be repeated.", fix)


def has_chance(run: Run) -> bool:
    steps = run.steps[:50_000]
    _, moves = np.unique(steps["before"].astype(int) * len(run.record.things) + steps["action"], return_inverse=True)
    _, rewards = np.unique(steps["reward"], return_inverse=True)
    return run.environment.random_start or min(decides(moves, steps["after"]), decides(moves, rewards)) < 1
