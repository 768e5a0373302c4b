"""Training as a moving picture: live in a window, or recorded as a GIF."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from tabrl import views
from tabrl.agents import Option
from tabrl.agents.catalogue import AgentLike
from tabrl.errors import InputError
from tabrl.files import PathLike
from tabrl.model import MDP
from tabrl.planning import evaluate, reachable, solve
from tabrl.training.result import Result
from tabrl.training.stepper import Stepper
from tabrl.words import number

LONGEST_SHOWN = 60  # steps of an episode; the rest of it passes at full speed
LONGEST_RECORDED = 400  # steps of a single greedy episode
MOST_RECORDED_EPISODES = 100
SKIP_STEPS = 50_000  # between looks at the clock
SKIP_SECONDS = 0.25  # of training at full speed, between frames
SPEED = Option(above=0, at_most=1000)
GIF_SPEED = Option(at_least=0.1, at_most=50)  # the format's range
KEYS = "space: pause    right: one step    up, down: speed    n: next episode    esc: quit"


@dataclass(frozen=True)
class Frame:
    picture: views.Picture
    caption: str
    beats: int = 1  # how long it stays, in steps


class Film:
    """The frames of one run: its first episode, every so many after it, and its last."""

    def __init__(self, stepper: Stepper, every: int) -> None:
        start = stepper.snapshot()
        if start.settings.steps:
            raise InputError("watch goes by episodes. Give episodes, not steps.")
        self.stepper, self.label, self.last = stepper, start.label, start.settings.budget
        self.every = Option(at_least=1).read("every", every, int)
        self.predicts, self.scale = start.setup.about.predicts, _scale(start)
        self.hurry = False  # set to pass over the rest of the episode on show

    def frames(self, live: bool) -> Iterator[Frame]:
        for episode in self._episodes():
            yield from self._fast_forward(episode - 1, live)
            self.hurry, total = False, 0.0
            yield self._frame(f"episode {episode:,}", self.stepper.state)
            for count in range(1, LONGEST_SHOWN + 1):
                move = self.stepper.step()
                total += move.step.reward
                words = f"episode {episode:,}, step {count}, return {number(total)}{', exploring' * move.explored}"
                yield self._frame(words, move.step.next_state, beats=4 if move.step.ends_episode else 1)
                if move.step.ends_episode or self.hurry:
                    break
        yield from self._fast_forward(self.last, live)
        yield self._frame(f"after {self.last:,} episodes", beats=16)

    def _episodes(self) -> Iterator[int]:
        yield 1
        yield from range(max(2, self.every), self.last, self.every)
        yield from [self.last] * (self.last > 1)

    def _fast_forward(self, episodes: int, live: bool) -> Iterator[Frame]:
        due = time.monotonic()
        while self.stepper.episodes < episodes:
            self.stepper.skip(episodes - self.stepper.episodes, most_steps=SKIP_STEPS)
            if live and time.monotonic() >= due:
                yield self._frame(f"training at full speed, episode {self.stepper.episodes + 1:,}", beats=0)
                due = time.monotonic() + SKIP_SECONDS

    def _frame(self, words: str, agent_at: int | None = None, beats: int = 1) -> Frame:
        table: dict[str, Any] = {"values": self.stepper.q[:, 0]} if self.predicts else {"q": self.stepper.q}
        picture = views.picture(self.stepper.world, agent_at=agent_at, scale=self.scale, **table)
        return Frame(picture, f"{self.label}: {words}", beats)


def watch(
    world: Any,
    agent: AgentLike = "q-learning",
    *,
    every: int = 100,
    speed: float = 8,
    gif: PathLike | None = None,
    **options: Any,
) -> Result:
    """Show one run learning, with every so many episodes played at `speed` steps a second. Options are `train`'s.

    With `gif`, it is recorded there and needs no display. Closing the window ends training; the run so far is returned.
    """
    speed = SPEED.read("speed", speed, float)
    film = Film(Stepper(world, agent, **options), every)
    if gif:
        if film.last > film.every * MOST_RECORDED_EPISODES:
            least = -(-film.last // MOST_RECORDED_EPISODES)
            raise InputError(f"A GIF holds up to {MOST_RECORDED_EPISODES} episodes. Set every to {least:,} or more.")
        _record(film.frames(live=False), gif, speed)
    else:
        with views.Window(f"tabrl: {film.label} on {film.stepper.world.name}") as window:
            Projector(window, film, speed).run()
    film.stepper.close()
    return film.stepper.snapshot()


class Projector:
    """Plays a film in a window, and obeys the keys."""

    def __init__(self, window: views.Window, film: Film, speed: float) -> None:
        self.window, self.film, self.speed, self.paused = window, film, speed, False

    def run(self) -> None:
        for frame in self.film.frames(live=True):
            self._hold(frame)
            if self.window.closed:
                return
        while not self.window.closed:  # the last frame stays until the viewer leaves
            self.paused = True
            self._hold(frame)

    def _hold(self, frame: Frame) -> None:
        due = time.monotonic() + frame.beats / self.speed
        self._show(frame)
        self.window.wait(due - time.monotonic())
        while not self.window.closed:
            keys = self.window.keys()
            self._obey(keys)
            if not self.paused or {"right", "n"} & set(keys):
                return
            if keys:
                self._show(frame)
            self.window.wait(0.02)

    def _obey(self, keys: list[str]) -> None:
        for key in keys:
            if key == "space":
                self.paused = not self.paused
            elif key in ("up", "=", "+", "[+]"):
                self.speed = min(2 * self.speed, 1000)
            elif key in ("down", "-", "[-]"):
                self.speed = max(self.speed / 2, 1)
            elif key == "n":
                self.film.hurry = True
            elif key == "q":
                self.window.close()

    def _show(self, frame: Frame) -> None:
        pace = "paused" if self.paused else f"{self.speed:g} steps a second"
        self.window.show(frame.picture, f"{frame.caption}\n{pace}\n{KEYS}")


def record_episode(world: Any, q: Any, path: PathLike, *, speed: float = 4, seed: int = 0) -> None:
    """Record one episode of a table's greedy policy as a GIF."""
    stepper = Stepper(world, "random", epsilon=0, initial=q, episodes=1, seed=seed)

    def frames() -> Iterator[Frame]:
        total = 0.0
        yield Frame(views.picture(stepper.world, q=q, agent_at=stepper.state), "start")
        while not stepper.finished and stepper.steps < LONGEST_RECORDED:
            step = stepper.step().step
            total += step.reward
            picture = views.picture(stepper.world, q=q, agent_at=step.next_state)
            yield Frame(picture, f"step {stepper.steps}, return {number(total)}", 8 if step.ends_episode else 1)

    _record(frames(), path, speed)
    stepper.close()


def _record(frames: Iterator[Frame], path: PathLike, speed: float) -> None:
    images = (image for frame in frames for image in [views.to_rgb(frame.picture, caption=frame.caption)] * frame.beats)
    views.save_gif(images, path, fps=GIF_SPEED.read("A GIF's speed", speed, float))


def _scale(start: Result) -> tuple[float, float] | None:
    """Colours that stay fixed through the run: from the first values to the exact ones."""
    world, gamma = start.world, start.settings.gamma
    if not isinstance(world, MDP):
        return None
    exact = evaluate(world, start.setup.tables["policy"], gamma) if start.setup.about.predicts else solve(world, gamma)
    return views.scale_holding(start.values[0, reachable(world)], world, values=exact.values)
