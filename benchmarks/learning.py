"""Learning speed against tuned JAX and a plain Gymnasium loop, and what surrounds it: threads, grading, start-up."""

import multiprocessing
import statistics
import subprocess
import sys
import time
import tracemalloc
from copy import copy

import gymnasium
import numpy as np
import psutil

import tabrl

RUNS, STEPS = 1024, 25_600


def median_seconds(*jobs, repeats=5):
    """Each job's median time, after a warm-up. The jobs take turns, so that noise falls on all alike."""
    times = [[] for _ in jobs]
    for _ in range(1 + repeats):
        for job, taken in zip(jobs, times, strict=True):
            began = time.perf_counter()
            job()
            taken.append(time.perf_counter() - began)
    return [statistics.median(taken[1:]) for taken in times]


def training(world, agent="q-learning", **options):
    world, options = tabrl.world(world), {"runs": RUNS, "steps": STEPS, "gamma": 0.9, "workers": 1, **options}
    return lambda: tabrl.train(world, agent, progress=False, **options)


def plain_loop(env, steps=sys.maxsize, episodes=sys.maxsize):
    """Q-learning as a student writes it."""
    rng, q = np.random.default_rng(0), np.zeros((env.observation_space.n, env.action_space.n))
    state, _ = env.reset(seed=0)
    while steps and episodes:
        action = rng.integers(q.shape[1]) if rng.random() < 0.1 else np.argmax(q[state])
        after, reward, terminated, truncated, _ = env.step(action)
        q[state, action] += 0.1 * (reward + (0 if terminated else 0.9 * np.max(q[after])) - q[state, action])
        state = env.reset()[0] if terminated or truncated else after
        steps, episodes = steps - 1, episodes - (terminated or truncated)


def against_peers():
    # JAX's helper threads would spend a second core's time, so everything here is held to one.
    psutil.Process().cpu_affinity(psutil.Process().cpu_affinity()[:1])
    from benchmarks.jax_peer import jax_trainer

    for name in ("CliffWalking-v1", "Taxi-v4"):
        env, ours = gymnasium.make(name), training(name)
        jobs = lambda: ours().returns, jax_trainer(name, RUNS, STEPS), lambda: plain_loop(env, STEPS)  # noqa: B023
        own, jax, loop = median_seconds(*jobs)
        print(
            f"{name}: {RUNS * STEPS / own / 1e6:.0f}M steps/s on a core; {jax / own:.1f}x JAX "
            f"({RUNS * STEPS / jax / 1e6:.0f}M); {RUNS * loop / own:,.0f}x the plain loop ({STEPS / loop / 1e6:.2f}M)",
            flush=True,
        )


def against_itself(name, slippery):
    result = training(name)()
    jobs = {
        "sarsa": training(name, "sarsa"),
        "monte-carlo": training(name, "monte-carlo"),
        "slippery": training(slippery),
        "two threads": training(name, workers=2),
        "grading": lambda: tabrl.planning.grade(copy(result.world), result.q, 0.9, workers=1),  # solves afresh
    }
    base, *others = median_seconds(training(name), *jobs.values(), repeats=7)
    ratios = ", ".join(f"{job} {base / seconds:.2f}x" for job, seconds in zip(jobs, others, strict=True))
    print(f"{name}, speed against Q-learning on one thread: {ratios}")


def whole_command():
    command = [sys.executable, "-m", "tabrl", "compare", "cliff", "q-learning", "sarsa"]
    env = gymnasium.make("CliffWalking-v1")
    ours, loop = median_seconds(
        lambda: subprocess.run(command, check=True, capture_output=True), lambda: plain_loop(env, episodes=1000)
    )
    print(f"tabrl compare cliff q-learning sarsa: {ours:.2f} s, the time of {ours / loop:.1f} runs of the plain loop")


def with_no_model():
    for name in ("FrozenLake-v1", "Taxi-v4"):
        env = gymnasium.wrappers.TransformReward(gymnasium.make(name), float)
        ours, loop = median_seconds(training(env, runs=1, steps=50_000), lambda env=env: plain_loop(env, 50_000))
        print(f"{name} behind a wrapper, so with no model: {loop / ours:.2f}x the plain loop")


def memory():
    peaks = []
    for cap in (100, 10_000):
        job = training(tabrl.world("cliff", time_limit=cap), "random", runs=100, steps=None, episodes=100)
        job()
        tracemalloc.start()
        steps = job().steps.sum()
        peaks.append(f"{tracemalloc.get_traced_memory()[1] / 1e6:.2f} MB for {steps:,} steps")
        tracemalloc.stop()
    print(f"Peak memory of 100 runs of 100 episodes: {'; '.join(peaks)}")


def main():
    pinned = multiprocessing.get_context("spawn").Process(target=against_peers)
    pinned.start()
    pinned.join()
    against_itself("CliffWalking-v1", "CliffWalkingSlippery-v1")
    against_itself("Taxi-v4", tabrl.world("Taxi-v4", is_rainy=True))
    whole_command()
    with_no_model()
    memory()


if __name__ == "__main__":
    main()
