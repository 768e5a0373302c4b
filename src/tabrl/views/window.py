"""Shows pictures in a desktop window."""

import os
import sys
import time
from dataclasses import replace
from typing import Self

from tabrl.errors import InputError
from tabrl.views.colours import PAPER
from tabrl.views.description import Picture
from tabrl.views.raster import paint
from tabrl.views.scene import compose

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

import pygame

UNSEEN_DRIVERS = ("dummy", "offscreen")  # SDL falls back on these when there is no display
POLL = 0.01  # seconds


class Window:
    """A resizable window, which appears with its first picture. Escape closes it; after that, it ignores all calls."""

    def __init__(self, title: str = "tabrl") -> None:
        if problem := _open_display():
            advice = "Record with --gif FILE instead, or use render_mode='rgb_array'."
            raise InputError(f"Cannot open a window: {problem}. {advice}")
        self._title = title
        self._window: pygame.Window | None = None
        self._showing: tuple[Picture, str] | None = None
        self._keys: list[str] = []
        self._closed = False

    def show(self, picture: Picture, caption: str = "") -> None:
        if not self.closed:
            self._showing = picture, caption
            self._paint()

    def keys(self) -> list[str]:
        """The keys pressed since last asked, by pygame's names for them: "up", "space", "=", "q"."""
        self._listen()
        pressed, self._keys = self._keys, []
        return pressed

    def wait(self, seconds: float) -> None:
        """Let time pass without the window freezing. Returns early if it is closed."""
        end = time.monotonic() + seconds
        while not self.closed and (left := end - time.monotonic()) > 0:
            time.sleep(min(left, POLL))

    @property
    def closed(self) -> bool:
        self._listen()
        return self._closed

    def close(self) -> None:
        self._closed = True
        if self._window:
            self._window.destroy()
            self._window = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _paint(self) -> None:
        if self._showing is None:
            return
        picture, caption = self._showing
        scene = compose(picture, caption=caption)
        self._window = self._window or pygame.Window(self._title, scene.size, resizable=True)
        surface = self._window.get_surface()
        growth = min(surface.width / scene.size[0], surface.height / scene.size[1])
        image = paint(replace(scene, zoom=scene.zoom * max(growth, 0.1)))
        painted = pygame.image.frombuffer(image.tobytes(), image.size, "RGB")
        surface.fill(PAPER)
        surface.blit(painted, painted.get_rect(center=surface.get_rect().center))
        self._window.flip()

    def _listen(self) -> None:
        if self._closed or not self._window:
            return
        exposed = False
        for event in pygame.event.get():
            if getattr(event, "window", None) not in (None, self._window):
                if event.type in (pygame.WINDOWCLOSE, pygame.KEYDOWN):
                    pygame.event.post(event)  # another window's, which shares the queue
            elif event.type in (pygame.QUIT, pygame.WINDOWCLOSE) or getattr(event, "key", None) == pygame.K_ESCAPE:
                self.close()
                return
            elif event.type == pygame.KEYDOWN:
                self._keys.append(pygame.key.name(event.key))
            exposed |= event.type in (pygame.WINDOWSIZECHANGED, pygame.WINDOWEXPOSED)
        if exposed:
            self._paint()


def _open_display() -> str | None:
    """Why there can be no window, if there cannot."""
    chosen = os.environ.get("SDL_VIDEODRIVER")
    if sys.platform == "linux" and not (chosen or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        return "there is no display"  # SDL would look for one, and print Wayland's complaints
    try:
        pygame.display.init()
    except pygame.error as error:
        return str(error)
    if pygame.display.get_driver() in UNSEEN_DRIVERS and not chosen:
        pygame.display.quit()
        return "there is no display"
    return None
