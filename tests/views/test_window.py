import os
import re
import subprocess
import sys

import numpy as np
import pygame
import pytest

from tabrl import InputError, views


@pytest.fixture
def window(monkeypatch, cliff):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    with views.Window() as window:
        window.show(views.picture(cliff, agent_at=36), "Episode 1")
        yield window
    pygame.display.quit()


def press(key, **details):
    pygame.event.post(pygame.Event(pygame.KEYDOWN, key=key, **details))


def test_the_window_shows_the_same_pixels_as_a_recording(window, cliff):
    pixels = pygame.surfarray.array3d(window._window.get_surface()).swapaxes(0, 1)
    np.testing.assert_array_equal(pixels, views.to_rgb(views.picture(cliff, agent_at=36), caption="Episode 1"))


def test_keys_are_told_once_even_if_pressed_during_a_wait(window):
    press(pygame.K_UP)
    window.wait(0.02)
    press(pygame.K_SPACE)
    assert window.keys() == ["up", "space"]
    assert window.keys() == []


@pytest.mark.parametrize("event", [pygame.Event(pygame.QUIT), pygame.Event(pygame.KEYDOWN, key=pygame.K_ESCAPE)])
def test_once_closed_it_stays_closed_and_never_waits(window, cliff, event):
    assert not window.closed
    pygame.event.post(event)
    window.wait(3600)
    window.show(views.picture(cliff))
    assert window.closed
    assert window.keys() == []


def test_two_windows_keep_to_their_own_events(window, cliff):
    with views.Window() as other:
        other.show(views.picture(cliff))
        press(pygame.K_ESCAPE, window=other._window)
        assert not window.closed
        assert other.closed


def test_with_no_display_it_suggests_a_gif(monkeypatch):
    monkeypatch.delenv("SDL_VIDEODRIVER", raising=False)
    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.setattr(pygame.display, "init", lambda: None)
    monkeypatch.setattr(pygame.display, "get_driver", lambda: "offscreen")
    with pytest.raises(InputError, match="--gif"):
        views.Window()


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems always have a display.")
def test_neither_pygame_nor_sdl_prints_anything():
    kept = {name: value for name, value in os.environ.items() if not re.search("PYGAME|SDL_|DISPLAY|XDG_RUN", name)}
    code = "import tabrl.views\ntry: tabrl.views.Window()\nexcept tabrl.InputError: print('refused')"
    ran = subprocess.run([sys.executable, "-c", code], env=kept, capture_output=True, text=True, check=True)
    assert (ran.stdout, ran.stderr) == ("refused\n", "")
