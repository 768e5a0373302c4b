"""tabrl train, and tabrl compare."""

import math
from collections.abc import Callable
from itertools import count
from pathlib import Path
from threading import Event
from typing import Annotated, Any

import typer

import tabrl
from tabrl.cli.app import INTERRUPTED
from tabrl.cli.options import (
    WORLD_HELP,
    Csv,
    Json,
    Map,
    Maps,
    Plot,
    Save,
    Sets,
    Smooth,
    check_outputs,
    load_world,
    split_arguments,
    with_training_options,
)
from tabrl.cli.output import Exports, answer, say
from tabrl.errors import InputError
from tabrl.words import quoted
lazy from tabrl.training.api import check_order
lazy from tabrl.training.attending import ctrl_c_sets

AGENT_HELP = "A name from `tabrl agents`, or your own rule's .py file. Its own options follow, as in --lam 0.8."


@with_training_options
def train(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="WORLD [AGENT]", help=f"{WORLD_HELP} {AGENT_HELP}")
    ] = None,
    sets: Sets = None,
    map_file: Map = None,
    trace: Annotated[str | None, typer.Option(metavar="N", help="Show the arithmetic of the first N steps.")] = None,
    resume: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Finish a saved result, or add --episodes or --steps to it.")
    ] = None,
    plot: Plot = None,
    smooth: Smooth = None,
    maps: Maps = True,
    csv: Csv = None,
    save: Save = None,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Train many runs of an agent (q-learning by default), and grade them exactly."""
    names, own = split_arguments(words or [])
    options |= own
    check_outputs(plot, csv, save, inputs=[*names, map_file])
    exports = Exports(plot, csv, smooth, maps)
    if resume:
        check_outputs(plot, csv, inputs=[resume])
        if options.keys() - {"episodes", "steps", "workers"} or sets or map_file or trace or len(names) > 1:
            raise InputError("--resume keeps the saved settings. It takes --episodes or --steps, and your rule's file.")
        saved, agent = tabrl.load(resume), next(iter(names), None)
        deliver(lambda: saved.train_on(agent=agent, **options), exports, save or resume, as_json)
        return
    if not names or own.keys() & {"world", "env", "agent"}:
        raise InputError("train takes a world and an agent, with no option before them: tabrl train cliff sarsa.")
    if len(names) > 2:
        raise InputError("train takes a world and one agent: tabrl train cliff sarsa. For several, use tabrl compare.")
    world, agent = world_before_agents(names[0], sets, map_file), names[1] if len(names) > 1 else "q-learning"
    learning = {name: value for name, value in options.items() if name != "workers"}
    transcript = tabrl.trace(world, agent, trace, **learning) if trace else None  # type: ignore[arg-type]
    deliver(lambda: tabrl.train(world, agent, **options), exports, save, as_json, transcript)


@with_training_options
def compare(
    words: Annotated[list[str], typer.Argument(metavar="WORLD AGENT...", help=f"{WORLD_HELP} {AGENT_HELP}")],
    sets: Sets = None,
    map_file: Map = None,
    plot: Plot = None,
    smooth: Smooth = None,
    maps: Maps = True,
    csv: Csv = None,
    save: Save = None,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Train several agents side by side. One can have its own options: sarsa:alpha=0.5,epsilon=0.2."""
    names, own = split_arguments(words)
    if len(names) < 2:
        raise InputError("compare takes a world and some agents: tabrl compare cliff q-learning sarsa.")
    check_outputs(plot, csv, save, inputs=[*names, map_file])
    world = world_before_agents(names[0], sets, map_file)
    options |= own
    deliver(lambda: tabrl.compare(world, *names[1:], **options), Exports(plot, csv, smooth, maps), save, as_json)


def world_before_agents(name: str, sets: list[str] | None, map_file: Path | None) -> Any:
    check_order(name)
    return load_world(name, sets, map_file)


def deliver(
    training: Callable[[], Any], exports: Exports, save: Path | None, as_json: bool, transcript: Any = None
) -> None:
    """Train, then keep and show what was learned, also after Ctrl-C."""
    try:
        result, stopped = training(), False
    except tabrl.Interrupted as interruption:
        result, stopped = interruption.result, True
        save = save or next(path for n in count(1) if not (path := Path(f"interrupted-{n}.npz")).exists())
    if save:
        with ctrl_c_sets(Event(), patience=math.inf):  # nothing may cut the saving short
            if stopped:
                say(f"Saving what was learned to {save}")
            result.save(save)
        say(f"Stopped. To go on: tabrl train --resume {quoted([save])}" if stopped else f"Saved {save}")
    if transcript and not as_json:
        print(transcript, end="\n\n")
    answer(result, as_json, {**result.to_dict(), "trace": transcript.to_dict()} if transcript else None)
    exports.write(result)
    if stopped:
        raise typer.Exit(INTERRUPTED)
