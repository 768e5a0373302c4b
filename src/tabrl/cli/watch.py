"""tabrl watch, and tabrl play."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import tabrl
from tabrl.cli.options import (
    Json,
    Map,
    Save,
    Sets,
    WorldName,
    check_outputs,
    load_world,
    split_arguments,
    with_training_options,
)
from tabrl.cli.output import answer, say
from tabrl.errors import InputError


@partial(with_training_options, without={"runs", "steps", "grade_every", "workers"})
def watch(
    words: Annotated[list[str], typer.Argument(metavar="WORLD [AGENT]", help="As for tabrl train.")],
    sets: Sets = None,
    map_file: Map = None,
    every: Annotated[int, typer.Option(metavar="N", help="Animate every Nth episode.")] = 100,
    speed: Annotated[float, typer.Option(help="Steps a second.")] = 8,
    gif: Annotated[Path | None, typer.Option(metavar="FILE", help="Record it instead, with no display.")] = None,
    save: Save = None,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Watch one run learn, in a window."""
    names, own = split_arguments(words)
    if not 1 <= len(names) <= 2:
        raise InputError("watch takes a world and one agent: tabrl watch gridworld monte-carlo.")
    check_outputs(None, gif, save, inputs=[*names, map_file])
    options |= own
    result = tabrl.watch(load_world(names[0], sets, map_file), *names[1:], every=every, speed=speed, gif=gif, **options)
    if save:
        result.save(save)
    answer(result, as_json)
    if gif:
        say(f"Recorded {gif}")


def play(
    world: WorldName,
    sets: Sets = None,
    map_file: Map = None,
    seed: Annotated[int, typer.Option(help="Decides the world's luck.")] = 0,
    as_json: Json = False,
) -> None:
    """Walk a world yourself, and see how near you come to the best return."""
    card = tabrl.play(load_world(world, sets, map_file), seed=seed)
    answer(str(card), as_json, card.to_dict())
