"""`tabrl check`: how many planted faults it names, and its time as a ratio to the program's own.

python -m benchmarks.checking [time | accuracy]
"""

import os
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from diagnosis.corpus.generated import generated
from diagnosis.corpus.written import PROGRAMS, written

# Each program, the text that sets its length, and that text for a moment's training and for a long one.
TIMED = {
    "taxi_decay_then_test": ("fit(env, 500)", "fit(env, 20)", "fit(env, 10000)"),
    "blackjack_past_the_end": ("range(5000)", "range(500)", "range(40000)"),
    "cartpole_bins": ("range(200)", "range(30)", "range(2500)"),
    "own_world_last_visit": ("range(300)", "range(30)", "range(8000)"),
    "bare_lists": ("range(300)", "range(30)", "range(40000)"),
}


def cpu_seconds(*arguments: str | Path) -> float:
    """On Windows, which does not count children's time, the wall clock."""
    before = os.times()
    subprocess.run([sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False)
    after = os.times()
    spent = after.children_user + after.children_system - before.children_user - before.children_system
    return spent or after.elapsed - before.elapsed


def time_programs(folder: Path) -> None:
    print(f"{'CPU seconds':24}{'program':>9}{'check':>9}{'start-up':>10}{'ratio after start-up':>22}")
    for name, (length, brief, long) in TIMED.items():
        source, path = (PROGRAMS / f"{name}.py").read_text(encoding="utf-8"), folder / f"{name}.py"
        path.write_text(source.replace(length, brief), encoding="utf-8")
        start_up = min(cpu_seconds("-m", "tabrl", "check", path) for _ in range(2))
        path.write_text(source.replace(length, long), encoding="utf-8")
        own, checked = cpu_seconds(path), cpu_seconds("-m", "tabrl", "check", path)
        print(f"{name:24}{own:9.2f}{checked:9.2f}{start_up:10.2f}{(checked - start_up) / own:22.2f}")


def measure_accuracy() -> None:
    def outcome(case):
        with tempfile.TemporaryDirectory() as folder:
            return "faulty" if case.fault else "correct", case.problem(case.check(Path(folder))) or "judged right"

    for name, cases in {"generated": generated(copies=2), "written": written()}.items():
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for (kind, result), count in sorted(Counter(pool.map(outcome, cases)).items()):
                print(f"{name} {kind} programs, {result}: {count}")


def main() -> None:
    if "accuracy" not in sys.argv:
        with tempfile.TemporaryDirectory() as folder:
            time_programs(Path(folder))
    if "time" not in sys.argv:
        measure_accuracy()


if __name__ == "__main__":
    main()
