"""Blackjack with an infinite deck (Sutton & Barto, Example 5.1), as an exact model.

States are Gymnasium's observations: (player's sum, dealer's card, usable ace). A natural looks like any soft 21 but
can pay more, so it has states of its own, under the impossible sum 1.
"""

from collections import defaultdict
from functools import cache
from itertools import product
from typing import Any

import numpy as np

from tabrl.errors import InputError
from tabrl.model import MDP
from tabrl.model.checks import brief, flag, whole
from tabrl.worlds.registry import register

type Hand = tuple[int, bool]  # its sum, and whether that counts an ace as 11

SHAPE = (32, 11, 2)
DECK = {card: (4 if card == 10 else 1) / 13 for card in range(1, 11)}
EMPTY, NATURAL, SOFT_21 = (0, False), (1, True), (21, True)
STICK, HIT = 0, 1


@register("blackjack")
def blackjack(hand: Any = None) -> MDP:
    """The book's Blackjack: stick or hit on 12 to 21. Fix the deal with hand=(sum, dealer's card, usable ace)."""
    return _model(lowest=12, natural_wins=True, natural_pays=1, start=None if hand is None else _given_state(hand))


def gymnasium_blackjack(sab: bool, natural: bool) -> MDP:
    return _model(lowest=4, natural_wins=sab, natural_pays=1.5 if natural and not sab else 1)


def _model(lowest: int, natural_wins: bool, natural_pays: float, start: int | None = None) -> MDP:
    """Below the sum `lowest`, the player hits without being asked."""
    naturals_differ = natural_wins or natural_pays != 1
    hands = [(total, soft) for soft in (False, True) for total in range(12 if soft else lowest, 22)]
    P: list[dict[int, Any]] = [{} for _ in range(np.prod(SHAPE))]
    chances = np.zeros(len(P))
    for showing, chance in DECK.items():
        for hand in hands + [NATURAL] * naturals_differ:
            held = SOFT_21 if hand == NATURAL else hand
            results = _stick(held[0], showing, natural_wins and hand == NATURAL)
            pay = {1: natural_pays} if hand == NATURAL else {}
            row = P[_state(hand, showing)]
            row[STICK] = [(p, _state(held, showing), pay.get(result, result), True) for result, p in results.items()]
            row[HIT] = [(p, _state(new, showing), -(new[0] > 21), new[0] > 21) for new, p in _hit(held).items()]
        for hand, p in _deal(lowest).items():
            chances[_state(SOFT_21 if hand == NATURAL and not naturals_differ else hand, showing)] += chance * p
    return MDP.from_table(
        P,
        chances if start is None else start,
        gamma=1,
        state_shape=SHAPE,
        axis_names=("player sum", "dealer card", "usable ace"),
        state_names=[_name(*observation) for observation in np.ndindex(SHAPE)],
        action_names=("stick", "hit"),
        look_alikes=[(_state(NATURAL, card), _state(SOFT_21, card)) for card in DECK if naturals_differ],
    )


def _state(hand: Hand, showing: int) -> int:
    return (hand[0] * SHAPE[1] + showing) * 2 + hand[1]


def _name(total: int, showing: int, soft: int) -> str:
    held = "natural" if (total, soft) == NATURAL else f"{'soft' if soft else 'hard'} {total}"
    return f"{held} v {'A' if showing == 1 else showing}"


def _given_state(hand: Any) -> int:
    if not isinstance(hand, list | tuple) or len(hand) != 3:
        raise InputError(f"hand must be (sum, dealer's card, usable ace), such as (13, 2, True), not {brief(hand)}.")
    held = whole("The hand's sum", hand[0], 12, 21), flag("A usable ace", hand[2])
    return _state(held, whole("The dealer's card", hand[1], 1, 10))


def _add(hand: Hand, card: int) -> Hand:
    low = hand[0] - 10 * hand[1] + card
    soft = (hand[1] or card == 1) and low <= 11
    return low + 10 * soft, soft


def _hit(hand: Hand) -> dict[Hand, float]:
    return {_add(hand, card): p for card, p in DECK.items()}


@cache
def _draw_to(hand: Hand, total: int) -> dict[Hand, float]:
    """Where a hand ends up if it hits until its sum is at least `total`."""
    if hand[0] >= total:
        return {hand: 1.0}
    ends: dict[Hand, float] = defaultdict(float)
    for drawn, p in _hit(hand).items():
        for end, q in _draw_to(drawn, total).items():
            ends[end] += p * q
    return ends


def _deal(lowest: int) -> dict[Hand, float]:
    hands: dict[Hand, float] = defaultdict(float)
    for first, second in product(DECK, DECK):
        dealt = _add(_add(EMPTY, first), second)
        for hand, p in ({NATURAL: 1.0} if dealt == SOFT_21 else _draw_to(dealt, lowest)).items():
            hands[hand] += DECK[first] * DECK[second] * p
    return hands


def _stick(total: int, showing: int, is_winning_natural: bool) -> dict[int, float]:
    """The chances of winning (1), drawing (0) and losing (-1)."""
    if is_winning_natural:
        dealer_natural = DECK[11 - showing] if showing in (1, 10) else 0
        return {1: 1 - dealer_natural, 0: dealer_natural}
    results: dict[int, float] = defaultdict(float)
    for (dealer, _), p in _draw_to(_add(EMPTY, showing), 17).items():
        results[1 if dealer > 21 else (total > dealer) - (total < dealer)] += p
    return results
