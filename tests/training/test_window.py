"""Watching and playing, in a real window that is offscreen."""

import numpy as np
import pygame
import pytest
from PIL import Image
from small_worlds import assert_same_runs

import tabrl
from tabrl import views


@pytest.fixture
def viewer(monkeypatch):
    """Presses the given key after each frame that is shown (None for no key), and at the end Escape."""

    def script(*keys):
        captions, waiting, show = [], list(keys), views.Window.show

        def show_and_press(window, picture, caption=""):
            show(window, picture, caption)
            captions.append(" | ".join(caption.splitlines()[:2]))
            if key := waiting.pop(0) if waiting else "escape":
                pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=pygame.key.key_code(key)))

        monkeypatch.setattr(views.Window, "show", show_and_press)
        return captions

    return script


def test_watching_learns_what_training_does(viewer):
    captions = viewer(*["n"] * 12)
    watched = tabrl.watch("gridworld", "monte-carlo", episodes=30, every=20, speed=1000)
    assert_same_runs(watched, tabrl.train("gridworld", "monte-carlo", episodes=30, runs=1))
    assert [int(caption.split()[2][:-1]) for caption in captions if "step 1," in caption] == [1, 20, 30]
    assert captions[-1] == "monte-carlo: after 30 episodes | paused"


def test_pause_step_speed_and_quit(viewer):
    captions = viewer("down", "space", "a", "right", "space")
    result = tabrl.watch("cliff", speed=200)
    assert [caption.rpartition("| ")[2] for caption in captions[:3]] == [
        "200 steps a second",
        "100 steps a second",
        "paused",
    ]
    assert [caption.split(", ")[1] for caption in captions[1:]] == ["step 1"] * 3 + ["step 2", "step 3"]
    assert result.steps[0] == 3


def test_playing_is_compared_with_the_best(viewer):
    captions = viewer("right", "up", *["right"] * 11, "down", "space")
    card = tabrl.play("cliff")
    assert (card.returns, card.best_score) == ([-113], -13)
    assert "You earned -113. The best policy averages -13. | space: play again    esc: quit" in captions


def test_arrow_keys_drive_the_taxi(viewer):
    captions = viewer("up", "up", "up", "up")
    tabrl.play("Taxi-v4")
    assert captions[-1].startswith("in state (0,") and "arrow keys: move    4: pick up" in captions[-1]


def test_an_action_among_many_is_typed(viewer):
    world = tabrl.MDP.from_table([[[(1.0, 0, pay, True)] for pay in range(20)]], start=0)
    captions = viewer("9", "9", "return", "1", "2", "backspace", "7", "return")
    assert tabrl.play(world).returns == [17]
    assert any("there is no action 99" in caption for caption in captions)


def test_gifs_need_no_display(run, monkeypatch):
    monkeypatch.delenv("SDL_VIDEODRIVER")
    assert run("watch gridworld --episodes 40 --every 40 --gif learning.gif --save r.npz")[0] == 0
    assert run("solve gridworld --gif best.gif")[0] == 0
    with Image.open("best.gif") as gif:
        first = np.array(gif.convert("RGB"))
        assert gif.n_frames > 8
        gif.seek(8)
        assert (np.array(gif.convert("RGB")) != first).any()
    with Image.open("learning.gif") as gif:
        assert gif.n_frames > tabrl.load("r.npz").lengths[0, -1]


def test_show_says_what_to_do_with_a_world_file_or_a_prediction(run):
    assert "tabrl worlds maze.txt" in run("show maze.txt")[2]
    tabrl.train("random-walk", "td-0", runs=1, episodes=2).save("values.npz")
    assert "Use --plot" in run("show values.npz --gif a.gif")[2]


def test_with_no_display_watch_suggests_a_gif(run, monkeypatch):
    pygame.display.quit()
    monkeypatch.setenv("SDL_VIDEODRIVER", "no-such-driver")
    status, _, err = run("watch cliff")
    assert status == 2
    assert "--gif" in err
