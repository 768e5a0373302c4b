"""The buttons that move a run, which Step and Paint share."""

from collections.abc import Callable

from nicegui import ui

from tabrl.lab.desk import Desk
from tabrl.lab.state.run import Run
from tabrl.lab.widgets import Slider, box, button, follow, select

# The seconds between frames, and the episodes in each; with none, a frame is one move.
SPEEDS = {
    "1 move/s": (1.0, 0),
    "4 moves/s": (0.25, 0),
    "15 moves/s": (1 / 15, 0),
    "2 episodes/s": (0.5, 1),
    "10 episodes/s": (0.1, 1),
    "100 episodes/s": (0.1, 10),
    "10,000 episodes/s": (0.1, 1000),
}
KEYS = {
    "Space": "play or pause",
    "N and B": "the next move, or back one",
    "E and W": "finish the episode, or go back one",
    "+ and -": "faster or slower",
    "R": "restart",
}


class PlayButton(ui.button):
    def __init__(self, desk: Desk) -> None:
        super().__init__("Play", icon="play_arrow", on_click=desk.toggle_play)
        self.props('unelevated dense no-caps title="Play or pause (Space)"').classes("play")
        self._desk = desk

    def show(self) -> None:
        self.text, self.icon = ("Pause", "pause") if self._desk.playing else ("Play", "play_arrow")


class Timeline:
    def __init__(self, unit: str, go_to: Callable[[int], None]) -> None:
        with box("timeline"):
            self._slider = Slider(unit, lambda place: go_to(int(place)), 0, 1)
            self._place = ui.label().classes("faint")

    def show(self, place: int, last: int) -> None:
        self._slider.show(place, max(last, 1))
        self._place.text = f"{place:,} / {last:,}"
        self._place.style(f"width: {2 * len(f'{last:,}') + 1}ch")  # so that the slider keeps its length


class Player:
    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self._keys: dict[str, Callable[[], None]] = {
            " ": desk.toggle_play,
            "+": lambda: self._speed_up(1),
            "=": lambda: self._speed_up(1),
            "-": lambda: self._speed_up(-1),
            "r": lambda: self.pause_for(lambda run: desk.session.restart()),
            "w": lambda: self.pause_for(Run.episode_back),
            "b": lambda: self.pause_for(Run.step_back),
            "n": lambda: self.pause_for(Run.step),
            "e": lambda: self.pause_for(lambda run: run.skip(1)),
        }
        with box("player"):
            button("", "replay", self._keys["r"], "Restart (R)")
            button("", "keyboard_double_arrow_left", self._keys["w"], "Back an episode (W)")
            button("", "keyboard_arrow_left", self._keys["b"], "Back a move (B)")
            self._play = PlayButton(desk)
            button("Move", "keyboard_arrow_right", self._keys["n"], "Make one move (N)")
            button("Episode", "keyboard_double_arrow_right", self._keys["e"], "Finish the episode (E)")
            self._speed = select("Speed", list(SPEEDS), self._set_speed).classes("speed")

    def show(self) -> None:
        self._play.show()
        follow(self._speed, self.desk.speed)

    def press(self, key: str) -> None:
        if act := self._keys.get(key):
            act()

    def pause_for(self, act: Callable[[Run], object]) -> None:
        self.desk.playing = False
        self.desk.do(lambda: act(self.desk.session.run))

    def tick(self) -> float:
        seconds, episodes = SPEEDS[self.desk.speed]

        def advance() -> None:
            run = self.desk.session.run
            run.skip(episodes) if episodes else run.step()
            self.desk.playing &= not run.stepper.finished

        self.desk.worker.do(advance)
        return seconds

    def _speed_up(self, change: int) -> None:
        names = list(SPEEDS)
        self._set_speed(names[min(max(names.index(self.desk.speed) + change, 0), len(names) - 1)])

    def _set_speed(self, speed: str) -> None:
        self.desk.speed = speed
        self.show()
