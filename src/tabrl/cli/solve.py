"""tabrl solve."""

from typing import Annotated

import typer

import tabrl
from tabrl.cli.options import Gif, Json, Map, Plot, Sets, WorldName, check_outputs, load_world
from tabrl.cli.output import answer, save_plot


def solve(
    world: WorldName,
    sets: Sets = None,
    map_file: Map = None,
    gamma: Annotated[float | None, typer.Option(help="Discount; the world's own by default.")] = None,
    tolerance: Annotated[float, typer.Option(help="The largest error allowed in any value.")] = 1e-6,
    method: Annotated[
        str, typer.Option(help="value-iteration, policy-iteration, modified-policy-iteration or backward-induction.")
    ] = "auto",
    epsilon: Annotated[float, typer.Option(help="Find the best policy that explores this often.")] = 0.0,
    horizon: Annotated[int | None, typer.Option(help="Plan for this many steps, by backward induction.")] = None,
    plot: Plot = None,
    gif: Gif = None,
    as_json: Json = False,
) -> None:
    """Find a world's exact optimal values and policy."""
    check_outputs(plot, gif, inputs=[world, map_file])
    model = load_world(world, sets, map_file)
    solution = tabrl.solve(model, gamma, tolerance, method=method, epsilon=epsilon, horizon=horizon)
    answer(solution, as_json)
    if plot:
        save_plot(solution, plot)
    if gif:
        tabrl.record_episode(model, solution.q, gif)
