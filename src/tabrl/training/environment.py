"""A Gymnasium environment with no model, which the compiled loop calls back into.

An environment cannot be saved. So it is given a new seed now and then, and its actions since are noted: playing them
again brings it back to where a paused run left it.
"""

import ctypes
import math
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

import numpy as np
lazy from gymnasium import spaces, vector, wrappers

from tabrl.errors import InputError
from tabrl.kernel import methods, signed
from tabrl.kernel.random import below, draw
from tabrl.model.arrays import Floats
from tabrl.worlds import BlackBox
lazy from tabrl.worlds.gym.luck import Luck

RESEED_AFTER = 2000  # steps; seeding is slow
RESET = -1  # in a history, among the actions
FAILED = -1
Callback = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64, ctypes.c_int64)


def environment_arrays(runs: int, copies: int) -> dict[str, Any]:
    return {
        "environment.history": np.empty((runs, copies), object),  # a seed, then actions and resets
        "environment.replies": np.zeros((runs, copies, 4)),  # next state, reward, terminated, truncated
    }


@methods
class Port(NamedTuple):
    """What the loop sees: the same two methods as a model's sampler."""

    call_reset: Callable[[int, int], int]
    call_step: Callable[[int, int], int]
    replies: Floats

    def begin(self, run: Any, copy: int) -> int:
        state = self.call_reset(copy, below(draw(run), 2**31))
        if state == FAILED:
            raise ConnectionAbortedError
        return state

    def respond(self, run: Any, copy: int, pair: int) -> tuple[int, float, bool, bool]:
        # Every copy has its next action ready, so all of them step when the first has its turn.
        if copy == 0 and self.call_step(0, pair) == FAILED:
            raise ConnectionAbortedError
        reply = self.replies[copy]
        return signed(reply[0]), reply[1], reply[2] != 0, reply[3] != 0


class Connection:
    """One run's environment, or its vector of copies."""

    failure: BaseException

    def __init__(self, world: BlackBox, run: dict[str, Any], actors: Any) -> None:
        self.luck = Luck()  # whatever makes, resets or steps the environment does so inside `with self.luck`
        self.world, self.actions, self.kept = world, actors["action"], run["environment.history"][0]
        self.replies = run["environment.replies"][0]
        self.reply = memoryview(self.replies[0])  # several times quicker to write to than the array
        self.histories: list[list[int]] = [[] if held is None else held.view(np.int64).tolist() for held in self.kept]
        self.env: Any
        with self.luck:
            self.env = world.make() if len(actors) == 1 else _vector_of(world, len(actors))
            self.copies = [self.env] if len(actors) == 1 else self.env.envs
            for copy, history in enumerate(self.histories):
                if history:
                    state = self._play_again(self.copies[copy], history)
                    if run["status"]["turn"][0] == 0:  # it differs only if the environment ignores its seed
                        actors["state"][copy] = state
        step = self._step if len(actors) == 1 else self._step_all
        self.port = Port(Callback(self._guarded(self._reset)), Callback(self._guarded(step)), self.replies)

    def put_back(self) -> None:
        for copy, history in enumerate(self.histories):
            self.kept[copy] = np.array(history, np.int64).view(np.uint8) if history else None

    def close(self) -> None:
        if self.world.copyable:
            self.env.close()
        del self.port  # it refers back to this object

    def _guarded(self, call: Callable[[int, int], int]) -> Callable[[int, int], int]:
        """An exception cannot pass through compiled code, so it is kept and raised on the other side."""

        def guarded(copy: int, number: int) -> int:
            try:
                return call(copy, number)
            except BaseException as error:
                self.failure = error
                return FAILED

        return guarded

    def _reset(self, copy: int, offered_seed: int) -> int:
        history = self.histories[copy]
        seed = None if 0 < len(history) < RESEED_AFTER else offered_seed
        if seed is None:
            history.append(RESET)
        else:
            history[:] = [seed]
            self.luck.seed(self.copies[copy], seed)
        if len(self.copies) == 1:
            return self.world.encode(self.env.reset(seed=seed)[0])
        mask = np.arange(len(self.copies)) == copy
        observations, _ = self.env.reset(seed=[seed] * len(mask), options={"reset_mask": mask})
        return int(observations[copy])

    def _step(self, _: int, pair: int) -> int:
        world, reply = self.world, self.reply
        action = pair % world.n_actions
        self.histories[0].append(action)
        observation, reward, terminated, truncated, _info = self.env.step(action + world.action_offset)
        reply[0], reply[2], reply[3] = world.encode(observation), bool(terminated), bool(truncated)
        try:
            reply[1] = reward
        except TypeError:
            self._refuse(reward)
        return 0 if math.isfinite(reward) else self._refuse(reward)

    def _step_all(self, _: int, pair: int) -> int:
        for history, action in zip(self.histories, self.actions.tolist(), strict=True):
            history.append(action)
        self.replies.T[:] = self.env.step(self.actions.astype(np.int64) + self.world.action_offset)[:4]
        total = self.replies[:, 1].sum()
        return 0 if math.isfinite(total) else self._refuse(total)

    def _refuse(self, reward: object) -> NoReturn:
        raise InputError(f"{self.world.name} paid a reward of {reward}. Make its step() return one finite number.")

    def _play_again(self, env: Any, history: list[int]) -> int:
        self.luck.seed(env, history[0])
        observation, ended = env.reset(seed=history[0])[0], False
        for event in history[1:]:
            if event == RESET or ended:
                observation, ended = env.reset()[0], False
            if event != RESET:
                observation, _, terminated, truncated, _ = env.step(event + self.world.action_offset)
                ended = terminated or truncated
        return self.world.encode(observation) if len(self.copies) == 1 else int(observation)


def _vector_of(world: BlackBox, copies: int) -> Any:
    """Copies whose observations are state numbers, and which the loop resets itself."""

    def numbered() -> Any:
        return wrappers.TransformObservation(world.make(), world.encode, spaces.Discrete(world.n_states))

    envs = vector.SyncVectorEnv([numbered] * copies, copy=False, autoreset_mode=vector.AutoresetMode.DISABLED)
    envs.reset(seed=0)
    return envs
