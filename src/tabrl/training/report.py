"""The report on training, for the terminal: the answer first, and all of it on one screen."""

import html
import math
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from tabrl import views
from tabrl.model import MDP
from tabrl.model.checks import brief
from tabrl.planning import NO_GOAL, can_end, route
from tabrl.training.result import Result
from tabrl.training.statistics import MEASURES, Difference
from tabrl.training.summary import AgentSummary, Summary, last_epsilon
from tabrl.words import listed, many, number, precise
from tabrl.worlds import World

SHOWN_APART = {"runs", "episodes", "steps"}


def report(results: Sequence[Result], summary: Summary, with_maps: bool = True) -> RenderableType:
    parts: list[RenderableType] = [Text(_answer(results[0].world, summary), "bold"), Text(_set_up(results), "dim")]
    parts += [Text(line) for line in _best(summary)]
    parts += ["", _table(summary), *map(Text, [*_scores(results[0].world, summary), *verdicts(summary.differences)])]
    if with_maps and (maps := typical_maps(results, summary)):
        parts += ["", views.to_text(maps)]
    if notes := [*summary.notes, *_notes(results, summary)]:
        parts += ["", *map(Text, notes)]
    return Group(*parts)


def notebook_report(results: Sequence[Result], summary: Summary) -> str:
    words = html.escape(views.plain_text(report(results, summary, with_maps=False)))
    maps = (views.to_svg(picture, caption=title) for title, picture in typical_maps(results, summary).items())
    return f"<pre>{words}</pre>{''.join(maps)}"


def typical_maps(results: Sequence[Result], summary: Summary) -> dict[str, views.Picture]:
    """The picture of each agent's typical run, by title."""
    maps = {}
    for result, agent in zip(results, summary.agents, strict=True):
        if isinstance(result.world, MDP) and result.world.layout and agent.typical_run is not None and agent.runs:
            name = f"{agent.agent}, run {result.settings.first_run + agent.typical_run}"
            maps[f"{name} (the median)" if agent.runs > 1 else name] = picture_of(result, agent.typical_run)
    return maps


def picture_of(result: Result, run: int) -> views.Picture:
    """One run's values, with its arrows and its greedy route."""
    assert isinstance(result.world, MDP)
    if result.setup.about.predicts:
        return views.picture(result.world, values=result.values[run])
    return views.picture(result.world, q=result.q[run], route=route(result.world, result.q[run]).states)


def verdicts(differences: Sequence[Difference]) -> Iterator[str]:
    """For each measure, a sentence that says whether the leader's lead is real."""
    for name, group in groupby(differences, lambda difference: difference.measure):
        first, *others = group
        title, words = MEASURES[name].title, _lead_over_many([first, *others]) if others else _lead(first)
        yield f"{title[0].upper()}{title[1:]}: {words}."


def _lead(lead: Difference) -> str:
    ahead, behind = lead.ahead, lead.behind
    if lead.pairs == 1:
        return "one run cannot tell a real difference from noise"
    verdict = "real, not noise" if lead.real else "could be noise"
    if lead.failed_ahead != lead.failed_behind:
        counts = f"{behind} {MEASURES[lead.measure].failure} in {many(lead.failed_behind, 'run')}"
        rest = f". In the other runs, {behind} is better by {number(-lead.gap.mean)}" if lead.gap.high < 0 else ""
        return f"{counts}, and {ahead} in {lead.failed_ahead:,}. The lead of {ahead} {'is ' * lead.real}{verdict}{rest}"
    if math.isnan(lead.gap.mean) or not lead.gap.mean:
        return f"no difference between {ahead} and {behind}"
    return f"{ahead} {'beats' if lead.real else 'leads'} {behind} by {lead.gap}: {verdict}"


def _lead_over_many(leads: Sequence[Difference]) -> str:
    close = [lead.behind for lead in leads if not lead.real]
    if not close:
        return f"{leads[0].ahead} beats all the others: real, not noise"
    if len(close) == len(leads):
        return f"no clear leader. Any lead of {leads[0].ahead} could be noise"
    return f"any lead of {leads[0].ahead} over {listed(close)} could be noise; over the rest it is real"


def _answer(world: World, summary: Summary) -> str:
    begun = [agent for agent in summary.agents if agent.runs]
    if not begun:
        return "Training was stopped before it began."
    if isinstance(world, MDP) and world.episodic and not can_end(world):
        return NO_GOAL
    if summary.optimal_value is not None:
        graded = (agent for agent in begun if agent.optimal_runs is not None)
        counts = (f"{agent.agent} in {agent.optimal_runs:,} of {many(agent.runs, 'run')}" for agent in graded)
        return f"Ended optimal: {'; '.join(counts)}."
    if summary.policy_value is not None:
        return f"Error against the exact values: {'; '.join(f'{a.agent} {a.error}' for a in begun)}."
    if all(agent.sampled_score for agent in begun):
        return f"Sampled greedy score: {'; '.join(f'{a.agent} {a.sampled_score}' for a in begun)}."
    return f"Online return: {'; '.join(f'{agent.agent} {agent.online_return}' for agent in begun)}."


def _set_up(results: Sequence[Result]) -> str:
    """The settings in a line. One that the agents do not all have is followed by whose it is."""
    first, owners = results[0].settings, dict[str, list[str]]()
    for result in results:
        for name, value in (result.settings.as_options() | {"seed": result.settings.seed}).items():
            if name not in SHOWN_APART and value is not False and f"{name}=" not in result.label:
                owners.setdefault(f"{name} {value}", []).append(result.label)
    told = [text for text, labels in owners.items() if len(labels) == len(results)]
    told += [f"{text} ({', '.join(labels)})" for text, labels in owners.items() if len(labels) < len(results)]
    size = f"{many(first.runs, 'run')} of {many(first.budget, first.unit[:-1])}"
    return f"{world_title(results[0].world)}: {size}; {', '.join(told)}"


def world_title(world: World) -> str:
    """Its name, with the options that it was given."""
    options = [f"{name}={brief(value)}" for name, value in world.source.options.items()] if world.source else []
    return f"{world.name} ({', '.join(options)})" if options else world.name


def _best(summary: Summary) -> Iterator[str]:
    if summary.optimal_value is not None:
        yield f"Optimum: value {precise(summary.optimal_value)} at the start{_and_return(summary.best_score)}."
    for best in summary.best_epsilon_greedy:
        worth = f"value {number(best.value)}{_and_return(best.score)}"
        yield f"Best while exploring with epsilon {number(best.epsilon)}: {worth}."
    if summary.policy_value is not None:
        yield f"The policy's exact value at the start: {precise(summary.policy_value)}."


def _scores(world: World, summary: Summary) -> Iterator[str]:
    """What evaluation episodes would measure."""
    if scored := [f"{agent.agent} {agent.score}" for agent in summary.agents if agent.score]:
        assert isinstance(world, MDP)
        pays_once = world.noise is None and (world.terminated & (world.reward == 1) | (world.reward == 0)).all()
        what = "Greedy success rate" if pays_once else "Greedy score"
        yield f"{what}, within {many(world.episode_cap, 'step')}: {'; '.join(scored)}."


def _and_return(score: float | None) -> str:
    """Nothing, where the score was too much work to find."""
    return "" if score is None or math.isnan(score) else f", return {number(score)}"


def _table(summary: Summary) -> Table:
    columns: dict[str, Callable[[AgentSummary], str | None]] = {
        "online return": lambda a: str(a.online_return),
        "optimal": lambda a: None if a.optimal_runs is None else f"{a.optimal_runs:,}/{a.runs:,}",
        "looping": lambda a: None if a.looping_runs is None else f"{a.looping_runs:,}",
        "diverged": lambda a: f"{a.diverged_runs:,}" if any(b.diverged_runs for b in summary.agents) else None,
        "median regret": lambda a: None if a.median_regret is None else number(a.median_regret),
        "RMS error": lambda a: str(a.error) if a.error else None,
        "greedy score (sampled)": lambda a: str(a.sampled_score) if a.sampled_score else None,
        "hazards per run": lambda a: None if a.hazards is None else number(a.hazards),
    }
    shown = {title: cell for title, cell in columns.items() if any(map(cell, summary.agents))}
    lopsided = any(
        each and each.lopsided for a in summary.agents for each in (a.online_return, a.error, a.sampled_score)
    )
    intervals = "± and ( ) are 95% intervals" if lopsided else "± is a 95% interval"
    caption = f"{intervals}; online return is over the last tenth of training"
    table = Table(box=None, pad_edge=False, caption=caption, caption_justify="left", min_width=len(caption))
    table.add_column("agent", overflow="fold", no_wrap=all(len(agent.agent) <= 30 for agent in summary.agents))
    for title in shown:
        table.add_column(title, justify="right", overflow="fold", no_wrap=title == "online return")
    for agent in summary.agents:
        table.add_row(Text(agent.agent), *((cell(agent) if agent.runs else None) or "-" for cell in shown.values()))
    return table


def _notes(results: Sequence[Result], summary: Summary) -> Iterator[str]:
    world = results[0].world
    for result, agent in zip(results, summary.agents, strict=True):
        name, settings = agent.agent, result.settings
        if not agent.finished:
            done = f"{number(getattr(agent, settings.unit))} of {settings.budget:,} {settings.unit}"
            yield f"{name} was stopped early: {agent.runs:,} of {many(settings.runs, 'run')} began, and did {done}."
        if agent.diverged_runs:
            yield f"{name} diverged in {many(agent.diverged_runs, 'run')}, which cannot be graded. Lower alpha."
        if result.setup.about.fingerprint and agent.runs and (result.q == result.setup.first_q).all():
            yield f"{name} never changed its table. A rule must write to agent.q: what it returns is not used."
        if agent.looping_runs:
            yield f"{name}: in {many(agent.looping_runs, 'run')} the greedy policy can go round forever."
        if agent.cut_episodes and getattr(world, "episodic", True):
            limit = "time limit" if world.time_limit else "cap"
            cut = f"{result.cut_episodes.sum():,} of {many(int(result.episodes.sum()), 'episode')}"
            yield f"{name}: {cut} cut at the {limit} of {world.episode_cap:,} steps."
        if agent.runs and (empty := int(((result.episodes == 0) & (result.steps > 0)).sum())):
            yield f"{name}: {many(empty, 'run')} finished no episode, and so had no online return."
        if result.setup.about.exploring_starts:
            yield f"{name} starts anywhere while training, so its online return is not the start's."
        if settings.gamma != summary.gamma:
            yield f"{name} is graded at its own gamma, {settings.gamma}."
    aiming = [
        result.label
        for result, agent in zip(results, summary.agents, strict=True)
        if result.setup.about.on_policy and last_epsilon(result) > 0 and agent.median_regret
    ]
    if aiming:
        yield f"Some regret is normal in an agent that allows for its exploring: {listed(aiming)}."
    if any(_falls_short(agent, agent.agent in aiming) for agent in summary.agents):
        yield "To learn why runs fell short, give a saved result to `tabrl doctor`."


def _falls_short(agent: AgentSummary, aims_elsewhere: bool) -> bool:
    missed = agent.median_regret and not aims_elsewhere
    return agent.finished and bool(missed or agent.diverged_runs or (agent.looping_runs or 0) > agent.runs / 4)
