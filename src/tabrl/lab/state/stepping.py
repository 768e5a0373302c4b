"""What the Step tab shows of a run at one moment."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tabrl import views
from tabrl.lab.state.choices import LAYERS
from tabrl.lab.state.limits import MOST_POINTS
from tabrl.lab.state.run import Run
from tabrl.lab.state.session import Session
from tabrl.lab.state.truth import Truth
from tabrl.training import Move, Result
from tabrl.training.terms import Entry, Update, shown
from tabrl.training.trace import describe_update
from tabrl.words import number

MOST_UPDATES = 12  # that are written out
MOST_LIT = 200
MOST_ROWS, MOST_TABLE_CELLS = 1000, 10_000


@dataclass(frozen=True)
class Working:
    """One update, written out."""

    entry: str  # Q((2,0), right)
    arithmetic: str  # += 0.1 × (-1 + 0.9 × 0 - 0)
    change: str  # 0 → -0.1
    exact: str  # what it should come to, where that is known


@dataclass(frozen=True)
class Moment:
    result: Result
    layer: str
    picture: views.Picture
    figures: dict[str, str]
    workings: list[Working]
    remark: str  # about the updates that are not written out


def moment(session: Session, layer: str | None, mark_wrong: bool = False) -> Moment:
    run = session.run
    state = run.stepper.state  # first, since this places the agent
    truth, result = session.truth, run.stepper.snapshot()
    offered = layers_of(run)
    layer = layer if layer in offered else offered[0]
    picture = _picture(run, truth, state, "values" if layer == "table" else layer, mark_wrong)
    return Moment(result, layer, picture, _figures(result), _workings(run, truth), _remark(run))


def layers_of(run: Run) -> list[str]:
    """Those that have something to show, the best to begin with first."""
    unfit = {"traces"} if run.stepper.traces is None else set()
    if run.algorithm.predicts:
        unfit |= {"q", "policy"}
    order = LAYERS if run.world.layout else ("policy", *(name for name in LAYERS if name not in ("q", "policy")))
    return [name for name in order if name not in unfit]


def describe(run: Run) -> tuple[str, str, dict[str, str]]:
    """The latest move: its title, how it was chosen, and its parts."""
    move, world = run.move, run.world
    if move is None:
        return "Before the first move", "", {"state s": world.state_name(run.stepper.state)}
    step = move.step
    parts = {
        "state s": world.state_name(step.state),
        "action a": world.action_name(step.action),
        "reward r": shown(step.reward),
        "next s'": world.state_name(step.next_state),
    }
    if step.next_action >= 0:
        parts["next a'"] = world.action_name(step.next_action)
    where = "ends" if step.terminated else "cuts short" if step.truncated else "in"
    chosen = "followed the policy" if run.algorithm.predicts else "explored" if move.explored else "exploited"
    return f"Move {move.number:,} {where} episode {move.episode:,}", "steered" if move.steered else chosen, parts


def table_of(run: Run) -> tuple[list[str], list[list[str]]]:
    """Its titles, and a row for each state that has a move to make."""
    world, states = run.world, np.flatnonzero(run.world.legal.any(axis=1)).tolist()
    titles = ["V"] if run.algorithm.predicts else list(map(world.action_name, range(world.n_actions)))
    most = min(MOST_ROWS, max(1, MOST_TABLE_CELLS // len(titles)))
    rows = [
        [world.state_name(state), *("" if value == -np.inf else shown(value) for value in run.stepper.q[state])]
        for state in states[:most]
    ]
    return [f"state (the first {most:,})" if len(states) > most else "state", *titles], rows


def chart_of(moment: Moment, truth: Truth) -> views.Chart:
    return views.chart({"return": moment.result.returns}, references=truth.references, points=MOST_POINTS)


def _picture(run: Run, truth: Truth, state: int, layer: str, mark_wrong: bool) -> views.Picture:
    stepper, predicts = run.stepper, run.algorithm.predicts
    tables: dict[str, Any] = {"values": stepper.q[:, 0]} if predicts else {"q": stepper.q}
    if layer == "visits":
        tables["values"] = stepper.visits.sum(axis=1)
    elif layer == "traces" and stepper.traces is not None:
        tables["values"] = stepper.traces[:, 0] if predicts else stepper.traces

    def places(entries: Iterable[Entry]) -> set[Any]:
        return {state if predicts else (state, action) for _, state, action in entries}

    updates = run.move.updates[:MOST_LIT] if run.move else []
    written = places((update.table, update.state, update.action) for update in updates)
    picture = views.picture(
        run.world,
        **tables,
        agent_at=state,
        layer=layer,
        scale=truth.scale(layer),
        exact=truth.exact if mark_wrong or layer == "error" else None,
        read=sorted(places(*update.read for update in updates) - written),
        written=sorted(written),
    )
    return _with_untried_grey(picture, run) if layer == "q" else picture


def _with_untried_grey(picture: views.Picture, run: Run) -> views.Picture:
    """So that learning is seen to spread, also where the first value is the darkest."""
    assert picture.scale and picture.wedges is not None
    first = run.settings.initial or 0.0
    untried = (run.stepper.visits == 0) & (run.stepper.q == first)
    scale = replace(picture.scale, title=f"Q (grey: untried, so {shown(first)})")
    numbers = np.where(untried.all(axis=1), np.nan, picture.numbers)  # for cells too small for wedges
    return replace(picture, numbers=numbers, wedges=np.where(untried, np.nan, picture.wedges), scale=scale)


def _figures(result: Result) -> dict[str, str]:
    episodes = int(result.episodes[0])
    figures = {
        "episodes": f"{episodes:,}",
        "moves": f"{result.steps[0]:,}",
        "last return": number(result.returns[0, -1] if episodes else None),
    }
    if result.setup.about.predicts:
        return figures | {"RMS error": number(result.error[0])}
    verdict = "optimal" if result.optimal[0] else "can loop" if result.loops[0] else "not optimal"
    return figures | {"regret": number(result.regret[0]), "greedy policy": verdict}


def _own_first(move: Move) -> list[Update]:
    """The value of the state just left. With traces it comes last of many, and a rule may keep other tables."""
    updates = list(move.updates)
    own = [
        place for place, update in enumerate(updates) if update.state == move.step.state and update.table in ("Q", "V")
    ]
    return [updates.pop(own[0]), *updates] if own else updates


def _workings(run: Run, truth: Truth) -> list[Working]:
    workings, best = [], "" if run.algorithm.predicts else "*"
    for update in _own_first(run.move)[:MOST_UPDATES] if run.move else []:
        entry = describe_update(run.world, update).rpartition(f" {update.arithmetic}")[0]
        exact = {"Q": truth.exact.q[update.state, update.action], "V": truth.exact.values[update.state]}
        workings.append(
            Working(
                entry,
                update.arithmetic.replace("*", "×"),
                f"{shown(update.old)} → {shown(update.new)}",
                f"exact {update.table}{best}: {shown(exact[update.table])}" if update.table in exact else "",
            )
        )
    return workings


def _remark(run: Run) -> str:
    if run.move is None:
        how = "with the arrow keys" if views.arrow_keys(run.world) else "it yourself"
        return f"Press Play or Move, or steer {how}. Each update appears here, with its numbers filled in."
    hidden = len(run.move.updates) - MOST_UPDATES
    updates = f"And {hidden:,} more updates." if hidden > 0 else "" if run.move.updates else "This move made no update."
    return updates + " The run is over: go back, restart, or give it more episodes." * run.stepper.finished
