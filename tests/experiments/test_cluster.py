"""A real scheduler and worker processes, on loopback. The workers start where none of the user's files are."""

import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import gymnasium
import numpy as np
import pytest
from sweeps import assert_same, small_sweep, start, wait_until, write_rule

import tabrl

pytestmark = pytest.mark.usefixtures("no_figure")

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard")
ENVIRONMENT = """
import gymnasium

class Coin(gymnasium.Env):
    observation_space = action_space = gymnasium.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return 0, {}

    def step(self, action):
        return 1, action + self.np_random.random(), True, False, {}
"""


@contextmanager
def running(*words, **options):
    with start(
        "-m", "dask", *words, *LOOPBACK, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options
    ) as process:
        try:
            yield process
        finally:
            process.kill()


class Cluster:
    def __init__(self, folder, stack):
        from distributed import Client

        self.folder, self.stack, file = folder, stack, folder / "scheduler.json"
        words = "scheduler", "--port", 0, "--dashboard-address", "127.0.0.1:0", "--scheduler-file", file
        self.scheduler = stack.enter_context(running(*words, cwd=folder))
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.client = stack.enter_context(Client(self.address, set_as_default=False, timeout=5))

    def add_workers(self, count, paths=()):
        wanted = len(self.client.nthreads()) + count
        words = "worker", self.address, "--no-nanny", "--nthreads", 1, "--dashboard-address", "127.0.0.1:0"
        workers = [self.stack.enter_context(running(*words, cwd=self.folder, paths=paths)) for _ in range(count)]
        wait_until(lambda: len(self.client.nthreads()) == wanted)
        return workers


@pytest.fixture
def cluster(tmp_path_factory):
    with ExitStack() as stack:
        yield Cluster(tmp_path_factory.mktemp("elsewhere"), stack)


@pytest.mark.slow
def test_results_are_the_same_bit_for_bit_with_a_user_s_own_code(cluster, tmp_path, monkeypatch, trained):
    cluster.add_workers(2)
    (tmp_path / "map.txt").write_text("S.X\n..G\n")
    (tmp_path / "coin.py").write_text(ENVIRONMENT)
    write_rule(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(gymnasium.registry, "Coin-v0", gymnasium.envs.registration.EnvSpec("Coin-v0", "coin:Coin"))
    jobs = [
        {"world": ["cliff", "FrozenLake-v1"], "agent": "sarsa", "rank_by": "regret"},
        {"world": tabrl.world("gridworld", map=tmp_path / "map.txt"), "agent": tmp_path / "mine.py", "boost": [0, 1]},
        {"agent": __import__("mine").mine},
        {"world": ["Coin-v0", __import__("coin").Coin()], "runs": 2},
    ]
    for name in ("coin", "mine", "helpers"):
        monkeypatch.setitem(sys.modules, name, sys.modules.pop(name))  # so that they are gone after the test
    local = [small_sweep(**job) for job in jobs]
    trained.clear()
    for job, expected, given in zip(jobs, local, [cluster.address, cluster.client] * 2, strict=True):
        assert_same(small_sweep(cluster=given, **job), expected)
    assert not trained

    class Unreadable(jobs[-1]["world"][1].__class__):
        def step(self, action):
            if action:  # not the first action, which is tried here before any work is sent
                raise FileNotFoundError("prizes.txt")
            return super().step(action)

    with pytest.raises(tabrl.InputError, match=r"test_cluster.py, line \d+: FileNotFoundError: prizes"):
        small_sweep(Unreadable(), cluster=cluster.client, epsilon=1)


@pytest.mark.slow
def test_a_worker_that_dies_costs_only_its_unfinished_work(cluster, tmp_path):
    victim, _ = cluster.add_workers(2)
    options, seen = {"alpha": np.linspace(0.1, 0.9, 30), "runs": 200, "episodes": 1000}, []

    def progress(fraction):
        seen.append(fraction)
        if fraction > 0.2:
            victim.kill()

    result = small_sweep(cluster=cluster.client, out=tmp_path, progress=progress, **options)
    assert any(0.2 < fraction < 0.8 for fraction in seen)
    assert len(cluster.client.nthreads()) == 1
    assert seen[-1] == 1
    assert_same(result, small_sweep(**options))


@pytest.mark.slow
@pytest.mark.parametrize("given", ["address", "client"])
def test_a_lost_scheduler_ends_the_sweep_which_can_carry_on(given, cluster, tmp_path):
    cluster.add_workers(1)
    given = getattr(cluster, given)
    options = {"alpha": np.linspace(0.1, 0.9, 30), "episodes": 1000}
    with pytest.raises(tabrl.InputError, match="scheduler was lost"):
        small_sweep(cluster=given, out=tmp_path, progress=lambda _: cluster.scheduler.kill(), **options)
    assert list(tmp_path.glob("work/*.npz"))
    assert_same(small_sweep(out=tmp_path, **options), small_sweep(**options))


@pytest.mark.slow
def test_a_worker_with_another_version_is_refused_even_if_it_joins_late(cluster, tmp_path, caplog, monkeypatch):
    (tmp_path / "tabrl-0.0.1.dist-info").mkdir()
    (tmp_path / "tabrl-0.0.1.dist-info" / "METADATA").write_text("Name: tabrl\nVersion: 0.0.1\n")
    monkeypatch.setattr("logging.Logger.warning", lambda _, text, *rest, **more: said(text))

    def said(text):
        if "no workers" in text:
            cluster.add_workers(1, paths=[tmp_path])

    with pytest.raises(tabrl.InputError, match=r"joined later has tabrl 0\.0\.1"):
        small_sweep(cluster=cluster.client)
    with pytest.raises(tabrl.InputError, match=r"worker at tcp://127.* has tabrl 0\.0\.1"):
        small_sweep(cluster=cluster.client)


def test_an_unreachable_scheduler_is_reported(run, monkeypatch):
    monkeypatch.setattr("tabrl.experiments.cluster.CONNECT_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
    began = time.monotonic()
    status, _, err = run(f"sweep cliff sarsa --cluster 127.0.0.1:{port}")
    assert (status, err[:25]) == (2, "No Dask scheduler answers")
    assert time.monotonic() - began < 20


def test_a_missing_extra_is_reported(tmp_path):
    program = "import sys, tabrl.cli; sys.modules['distributed'] = None; tabrl.cli.main()"
    arguments = ["sweep", "cliff", "sarsa", "--cluster", "127.0.0.1:1", "--out", tmp_path]
    done = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "A cluster needs Dask. Install it with: pip install" in done.stderr
