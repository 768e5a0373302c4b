"""How large a model may be. Builders check before they allocate."""

from tabrl.errors import InputError

MAX_PAIRS = 50_000_000
MAX_OUTCOMES = 200_000_000
MAX_REWARD = 1e100  # so that sums and squares of rewards stay finite
MAX_TIME_LIMIT = 2_000_000_000


def check_size(name: str, states: int, actions: int, outcomes: int = 0) -> None:
    if states * actions > MAX_PAIRS or outcomes > MAX_OUTCOMES:
        size = f"{states:,} states, {actions:,} actions" + (f" and {outcomes:,} outcomes" if outcomes else "")
        raise InputError(
            f"{name} is too large, with {size}. "
            f"The limit is {MAX_PAIRS:,} state-action pairs and {MAX_OUTCOMES:,} outcomes: make it smaller."
        )
