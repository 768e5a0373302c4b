"""Jack's car rental (Sutton & Barto, Example 4.2 and Exercise 4.7)."""

import numpy as np

from tabrl.model import MDP
from tabrl.model.arrays import Floats, offsets
from tabrl.worlds.registry import register

CARS = 20  # the most that a lot can hold
MOVES = np.arange(-5, 6)  # cars driven overnight from the first lot to the second
RENT, MOVE_COST, FREE_PARKING = 10, 2, 10


@register("car-rental")
def car_rental(free_shuttle: bool = False, parking_fee: float = 0.0) -> MDP:
    """Jack's two car lots: move up to five cars overnight at $2 each, to earn $10 for each rental.

    A state is the cars at each lot, and action 5 moves none. An outcome pays the mean earnings of the days that end so.
    `free_shuttle` moves one car to the second lot for nothing. A lot pays `parking_fee` to keep over ten overnight.
    """
    first_lot, second_lot, move = np.meshgrid(np.arange(CARS + 1), np.arange(CARS + 1), MOVES, indexing="ij")
    legal = (move <= first_lot) & (-move <= second_lot)
    move = move[legal]
    mornings = np.minimum([first_lot[legal] - move, second_lot[legal] + move], CARS)
    cost = MOVE_COST * (abs(move) - (free_shuttle & (move > 0))) + parking_fee * (mornings > FREE_PARKING).sum(axis=0)

    first_chance, first_rented = _day(mean_requests=3, mean_returns=3)[:, mornings[0], :, None]
    second_chance, second_rented = _day(mean_requests=4, mean_returns=2)[:, mornings[1], None, :]
    probability, states = (first_chance * second_chance).ravel(), (CARS + 1) ** 2
    return MDP(
        n_actions=len(MOVES),
        first=offsets(legal.ravel() * states),
        probability=probability,
        next_state=np.tile(np.arange(states), len(move)),
        reward=(RENT * (first_rented + second_rented) - cost[:, None, None]).ravel(),
        terminated=np.zeros(len(probability), bool),
        start=np.full(states, 1 / states),
        gamma=0.9,
        state_shape=(CARS + 1, CARS + 1),
        axis_names=("cars at the first lot", "cars at the second lot"),
        state_names=tuple(f"({first},{second})" for first, second in np.ndindex(CARS + 1, CARS + 1)),
        action_names=tuple(f"move {cars:+}" if cars else "move 0" for cars in MOVES),
    )


def _day(mean_requests: float, mean_returns: float) -> Floats:
    """Two (morning, evening) tables for one lot: the chance of each evening's cars, and the mean rentals given them."""
    chance, rentals = np.zeros((2, CARS + 1, CARS + 1))
    for morning in range(CARS + 1):
        for rented, likelihood in enumerate(_poisson(mean_requests, most=morning)):
            left = morning - rented
            evenings = likelihood * _poisson(mean_returns, most=CARS - left)
            chance[morning, left:] += evenings
            rentals[morning, left:] += evenings * rented
    return np.array([chance, rentals / chance])


def _poisson(mean: float, most: int) -> Floats:
    """The chances of 0 to `most`, where the last stands for that many or more."""
    chances = np.exp(-mean) * np.cumprod(np.r_[1, mean / np.arange(1, 4 * CARS)])
    return np.append(chances[:most], chances[most:].sum())
