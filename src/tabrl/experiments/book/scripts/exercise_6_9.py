"""Exercise 6.9 and Exercise 6.10: the windy grid with king's moves.

Diagonal moves halve the trip, and a move that stays put adds nothing. Gusts make it longer again. Each map shows the
exact optimal values and the likeliest route.
"""

import tabrl
from tabrl import planning, views
from tabrl.experiments.book import Page

CASES = {
    "four moves": ({}, 15),
    "king's moves": ({"kings": True}, 7),
    "king's moves and a stay": ({"kings": True, "stay": True}, 7),
    "king's moves in gusts": ({"kings": True, "gusts": True}, 10.964609),
}


def draw(page: Page) -> None:
    for ax, (name, (options, steps)) in zip(page.axes(2, 2, size=(12, 10.4)).flat, CASES.items(), strict=True):
        world = tabrl.world("windy", **options)
        best = tabrl.solve(world)
        views.draw(views.picture(world, values=best.values, route=planning.route(world, best.q).states), ax)
        ax.set_title(f"{name}: {-best.start_value:.4g} steps")
        page.check(f"Fewest expected steps with {name}", -best.start_value, steps, within=1e-6)
    page.note(
        "The exercise leaves room for other readings. Here only windy columns gust, and an edge clips the sum of the "
        "move and the wind. If calm columns gust too, the answer is 11.66; if the move is clipped first, 11.82."
    )
