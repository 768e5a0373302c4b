"""Reading Gymnasium's `P[s][a]` tables."""

from typing import Any

import numpy as np


def read_table(P: Any, start: Any) -> dict[str, Any]:
    states, actions = len(P), len(P[0])
    rows = [[outcome for outcome in P[s][a] if outcome[0] > 0] for s in range(states) for a in range(actions)]
    probability, next_state, reward, terminated = np.array([outcome for row in rows for outcome in row], float).T
    return {
        "n_actions": actions,
        "first": np.cumsum([0, *map(len, rows)]),
        "probability": probability,
        "next_state": next_state,
        "reward": reward,
        "terminated": terminated,
        "start": np.eye(1, states, start)[0] if np.ndim(start) == 0 else start,
    }
