"""Every algorithm's speed as a share of Q-learning's, on a small world and a large one."""

import tabrl
from benchmarks.learning import median_seconds, training
from tabrl.agents import best_value, move_toward


@tabrl.algorithm("a user's q-learning")
def own_rule(agent, step):
    future = 0.0 if step.terminated else best_value(agent, step.next_state)
    move_toward(agent, step.state, step.action, step.reward + agent.gamma * future)


def main():
    sizes = {
        "cliff (48 states)": (tabrl.world("cliff"), {"runs": 256, "steps": 25_600}),
        "300x300 grid": (tabrl.world("gridworld", size=300), {"runs": 8, "steps": 500_000}),
    }
    variants = ["q-learning:temperature=1", "q-learning:ucb=2", "q-learning:replay=4", "q-learning:copies=4"]
    print(f"{'M steps/s (share)':28}", *(f"{title:>20}" for title in sizes))
    for agent in [*tabrl.algorithms(), *variants, own_rule]:
        cells = []
        for world, size in sizes.values():
            base, seconds = median_seconds(training(world, **size), training(world, agent, **size), repeats=3)
            cells.append(f"{size['runs'] * size['steps'] / seconds / 1e6:.3g} ({base / seconds:.2f})")
        print(f"{getattr(agent, 'name', agent):28}", *(f"{cell:>20}" for cell in cells), flush=True)


if __name__ == "__main__":
    main()
