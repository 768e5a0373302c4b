"""Gymnasium out: any model as an environment."""

from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from typing import Any

import gymnasium
import numpy as np

from tabrl import views
from tabrl.errors import InputError, unknown
from tabrl.model import MDP
from tabrl.model.checks import brief
lazy from tabrl.worlds.loading import model_of


class WorldEnv(gymnasium.Env[int, int]):
    """A model, stepped. Observations are state numbers, and episodes are truncated at the world's `episode_cap`.

    An illegal action does what the nearest legal one does, so that it offers no new way to earn or to wait.
    `info["action_mask"]` says which are legal.
    """

    metadata = {"render_modes": ["ansi", "rgb_array", "human"], "render_fps": 4}  # noqa: RUF012

    def __init__(self, world: Any, render_mode: str | None = None, **options: Any) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise unknown("render_mode", render_mode, self.metadata["render_modes"])
        self.world: MDP = model_of(world, **options)
        self.render_mode = render_mode
        self.observation_space: Any = gymnasium.spaces.Discrete(self.world.n_states)
        self.action_space: Any = gymnasium.spaces.Discrete(self.world.n_actions)
        self.initial_state_distrib = self.world.start
        self.s = int(self.world.start.argmax())
        self._steps = 0
        self._starts = np.cumsum(self.world.start)
        self._masks = self.world.legal.astype(np.int8)
        self._window: views.Window | None = None

    @cached_property
    def P(self) -> dict[int, dict[int, list[tuple[float, int, float, bool]]]]:  # noqa: N802
        """The model in Gymnasium's form, with each noisy reward at its mean. It is a copy: edits change nothing."""
        world, actions = self.world, range(self.world.n_actions)
        return {
            s: {a: world.outcomes(s, self._legal(s, a)) or [(1.0, s, 0.0, True)] for a in actions}
            for s in range(world.n_states)
        }

    def is_pristine(self) -> bool:
        return not vars(self).keys() & {"step", "reset"}

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self._steps = 0
        return self._arrive(int(self._starts.searchsorted(self.np_random.random() * self._starts[-1], "right")), 1.0)

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        world = self.world
        if action not in range(world.n_actions):
            raise InputError(f"{world.name} has actions 0 to {world.n_actions - 1}, not {brief(action)}.")
        pair = self.s * world.n_actions + self._legal(self.s, int(action))
        outcome, end = world.first[pair : pair + 2].tolist()
        if outcome == end:  # the episode is over, in a state with no actions
            return self.s, 0.0, True, False, self._arrive(self.s, 1.0)[1]
        if end - outcome > 1:
            edges = list(accumulate(world.probability[outcome : end - 1].tolist()))
            outcome += bisect_right(edges, self.np_random.random())
        reward = world.reward.item(outcome)
        if world.noise is not None:
            reward += world.noise.item(outcome) * self.np_random.standard_normal()
        self._steps += 1
        state, info = self._arrive(world.next_state.item(outcome), world.probability.item(outcome))
        return state, reward, world.terminated.item(outcome), self._steps >= world.episode_cap, info

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        picture = views.picture(self.world, agent_at=self.s)
        if self.render_mode == "ansi":
            return str(views.to_text(picture))
        if self.render_mode == "rgb_array":
            return views.to_rgb(picture)
        self._window = self._window or views.Window(self.world.name)
        if not self._window.closed:
            self._window.show(picture, f"step {self._steps}")
            self._window.wait(1 / self.metadata["render_fps"])
        return None

    def close(self) -> None:
        if self._window:
            self._window.close()
            self._window = None

    def _legal(self, state: int, action: int) -> int:
        if self._masks[state, action]:
            return action
        return min(np.flatnonzero(self._masks[state]).tolist(), key=lambda other: abs(other - action), default=action)

    def _arrive(self, state: int, chance: float) -> tuple[int, dict[str, Any]]:
        self.s = state
        if self.render_mode == "human":
            self.render()
        return state, {"prob": chance, "action_mask": self._masks[state].copy()}
