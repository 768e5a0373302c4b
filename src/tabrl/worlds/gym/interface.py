"""Trying out a user's environment: does it speak Gymnasium's interface, and does a seed decide what it does?"""

import random
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete

from tabrl.errors import InputError
from tabrl.model.checks import brief
from tabrl.signatures import parameters_of
from tabrl.worlds.gym.blackbox import BlackBox, Env
from tabrl.worlds.gym.luck import Luck

TRIAL_EPISODES, TRIAL_STEPS = 6, 20


def check_interface(name: str, env: Any) -> None:
    """Many environments are still written for the old Gym."""
    if not any(p.name == "seed" or p.kind is p.VAR_KEYWORD for p in parameters_of(env.reset)):
        raise InputError(f"{name}'s reset takes no seed. Define it as reset(self, *, seed=None, options=None).")
    first = env.reset(seed=0)
    if not (isinstance(first, tuple) and len(first) == 2 and isinstance(first[1], dict)):
        raise InputError(f"{name}'s reset returned {brief(first)}. It must return (observation, info), with a dict.")
    if not isinstance(getattr(env, "action_space", None), Discrete):  # only a wrapper knows how to step it
        return
    step = env.step(int(env.action_space.start + np.argmax(first[1].get("action_mask", 1))))
    if not isinstance(step, tuple | list) or len(step) != 5:
        found = f"{len(step)} values" if isinstance(step, tuple | list) else brief(step)
        wanted = "(observation, reward, terminated, truncated, info)"
        raise InputError(f"{name}'s step returned {found}. It must return {wanted}.")


def surprises(box: BlackBox, spare: Env) -> list[str]:
    """Notes on what a user would expect of training, and will not get. `spare` is a copy that may be played."""
    try:
        played = _play(box, spare)
        # Fresh copies are slow to make, but only they are fair to an environment that remembers earlier episodes.
        repeats = played == _play(box, spare) or _play(box, box.make()) == _play(box, box.make())
    except Exception:  # a fault in the environment, which training will show in its place
        return []
    notes = []
    if not repeats:
        notes.append(
            f"Runs on {box.name} cannot be repeated: it acts differently under the same seed. "
            "Call super().reset(seed=seed), seed nothing else there, and draw from self.np_random."
        )
    if any(masks for *_, masks in played):
        notes.append(f"{box.name}'s action_mask is not used: with no model, every action may be taken.")
    return notes


def _play(box: BlackBox, env: Env) -> list[tuple[int, float, bool]]:
    """A few short episodes, seeded as in training: each step's state and reward, and whether it masks an action."""
    choices, played = random.Random(0), []
    with (luck := Luck()):
        luck.seed(env, 0)
        for episode in range(TRIAL_EPISODES):
            env.reset(seed=None if episode else 0)
            for _ in range(TRIAL_STEPS):
                observation, reward, *ends, info = env.step(box.action_offset + choices.randrange(box.n_actions))
                played.append((box.encode(observation), float(reward), not np.all(info.get("action_mask", 1))))
                if any(ends):
                    break
    return played
