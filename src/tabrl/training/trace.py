"""The first steps of a run, in words and numbers, for matching a formula to code."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from rich.text import Text

from tabrl.agents import Option
from tabrl.agents.catalogue import AgentLike
from tabrl.training.api import read_agent
from tabrl.training.stepper import Move, Stepper
from tabrl.training.terms import Update, shown
from tabrl.words import many
from tabrl.worlds import World

MOST_STEPS = 100_000
MOST_UPDATES_SHOWN = 12


@dataclass(frozen=True)
class Transcript:
    world: World
    title: str
    formula: str
    moves: list[Move]

    def to_dict(self) -> dict[str, Any]:
        def entry(move: Move) -> dict[str, Any]:
            updates = [{**asdict(update), "read": sorted(update.read)} for update in move.updates]
            return {**move.step._asdict(), "episode": move.episode, "explored": move.explored, "updates": updates}

        return {"formula": self.formula, "steps": [entry(move) for move in self.moves]}

    def __str__(self) -> str:
        formula = [f"    {line}" for line in self.formula.splitlines()]
        return "\n".join([self.title, *formula, "", *(line for move in self.moves for line in self._lines(move))])

    def __rich__(self) -> Text:
        return Text(str(self))

    def _lines(self, move: Move) -> Iterator[str]:
        yield f"{move.number}. {describe_move(self.world, move)}"
        yield from (f"    {describe_update(self.world, update)}" for update in move.updates[:MOST_UPDATES_SHOWN])
        if not move.updates:
            yield "    no update"
        if len(move.updates) > MOST_UPDATES_SHOWN:
            yield f"    and {many(len(move.updates) - MOST_UPDATES_SHOWN, 'more update')}"


def trace(world: Any, agent: AgentLike = "q-learning", first: int = 10, **options: Any) -> Transcript:
    """The first steps of the first run that `train` makes with these options, with the arithmetic of each update."""
    first = Option(at_least=1, at_most=MOST_STEPS).read("The number of steps to trace", first, int)
    run = options.get("first_run") or 0
    stepper, moves = Stepper(world, agent, run=run, **options), list[Move]()
    while len(moves) < first and not stepper.finished:
        moves.append(stepper.step())
    stepper.close()
    label, algorithm, _ = read_agent(agent)
    return Transcript(stepper.world, f"{label} on {stepper.world.name}, run {run}", algorithm.formula, moves)


def describe_move(world: World, move: Move) -> str:
    step = move.step
    how = "steered" if move.steered else "explores" if move.explored else "exploits"
    text = f"s = {world.state_name(step.state)}, a = {world.action_name(step.action)} ({how}), r = {shown(step.reward)}"
    text += f", s' = {world.state_name(step.next_state)}"
    if step.next_action >= 0:
        text += f", a' = {world.action_name(step.next_action)}"
    if step.ends_episode:
        text += f"; episode {move.episode} {'ends' if step.terminated else 'is cut short'}"
    return text


def describe_update(world: World, update: Update) -> str:
    action = "" if update.table == "V" else f", {world.action_name(update.action)}"
    return f"{update.table}({world.state_name(update.state)}{action}) {update.arithmetic}, now {shown(update.new)}"
