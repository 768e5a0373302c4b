"""From moving a slider in the lab to the redrawn page, against the same training through the API alone."""

import shutil
import subprocess
import sys
import time
from statistics import median

import psutil
from playwright.sync_api import expect, sync_playwright

import tabrl

MOVES = 15
COMPILING = 300_000  # milliseconds to wait for the first drawing

# Moves the slider a notch. The command changes in the same message as the results; two frames later they are painted.
MOVE_AND_WAIT = """(slider) => new Promise((resolve) => {
    const began = performance.now();
    const painted = () => requestAnimationFrame(() => requestAnimationFrame(() => resolve(performance.now() - began)));
    new MutationObserver((_, watcher) => (watcher.disconnect(), painted()))
        .observe(document.querySelector("[data-name=command]"), {childList: true, characterData: true, subtree: true});
    const track = slider.querySelector("[tabindex]") ?? slider;
    for (const type of ["keydown", "keyup"]) {
        track.dispatchEvent(new KeyboardEvent(type, {key: "ArrowRight", keyCode: 39, bubbles: true}));
    }
})"""


def time_page(page, server, address):
    """The medians of the wait, and of the server's processor time, in milliseconds."""
    page.goto(address)
    expect(page.locator("[data-name=command]")).to_contain_text("tabrl", timeout=COMPILING)
    waits, work = [], []
    for _ in range(MOVES):
        page.wait_for_timeout(300)
        before = sum(server.cpu_times()[:2])
        waits.append(page.get_by_role("slider", name="alpha").evaluate(MOVE_AND_WAIT))
        work.append(1000 * (sum(server.cpu_times()[:2]) - before))
    return median(waits), median(work)


def time_api(world, *agents):
    seconds = []
    for move in range(MOVES):
        began = time.perf_counter()
        tabrl.compare(world, *agents, alpha=0.11 + move / 100, progress=False).to_dict()
        seconds.append(time.perf_counter() - began)
    return 1000 * median(seconds)


def main():
    command = [sys.executable, "-m", "tabrl", "lab", "--port", "0", "--no-browser"]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as server, sync_playwright() as playwright:
        try:
            address = next(word for word in server.stdout.readline().split() if word.startswith("http"))
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            print("100 runs each of q-learning and sarsa, 1,000 episodes; medians in ms")
            print(f"{'world':16}{'slider to page':>16}{'server CPU':>12}{'API alone':>12}{'ratio':>8}")
            for world in ("cliff", "gridworld", "FrozenLake-v1"):
                wait, work = time_page(page, server, f"{address}/?tab=compare&world={world}")
                alone = time_api(world, "q-learning", "sarsa")
                print(f"{world:16}{wait:16.0f}{work:12.0f}{alone:12.0f}{wait / alone:8.1f}", flush=True)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
