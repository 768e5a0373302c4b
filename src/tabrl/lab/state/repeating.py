"""The command, and the Python, that repeat what a tab shows."""

from collections.abc import Mapping, Sequence
from typing import Any

from tabrl.lab.state import files
from tabrl.lab.state.comparing import options_to_compare
from tabrl.lab.state.session import Session
from tabrl.model.source import Source
from tabrl.training.recipes import Recipe, flags, keywords, world_words
from tabrl.words import quoted


def recipe(session: Session, loaded_file: str | None = None) -> Recipe:
    choices = session.choices
    gamma = {"gamma": session.best.gamma} if "gamma" in choices.options else {}
    match choices.tab:
        case "compare" if loaded_file:
            return Recipe(quoted(["tabrl", "show", loaded_file]), f"tabrl.load({loaded_file!r})")
        case "compare":
            options = _settled(session, choices.agents, options_to_compare(session))
            return _written("compare", session, choices.agents, options)
        case "plan":
            return _written("solve", session, (), gamma | {"method": choices.method})
        case "paint":
            return _written("solve", session, (), gamma)
    options = _settled(session, [choices.agent], choices.options_for(choices.agent)) | {"runs": 1}
    remark = "without the steering and painting that this run has had" if session.altered else ""
    return _written("train", session, [choices.agent], options, remark)


def _settled(session: Session, agents: Sequence[str], options: Mapping[str, Any]) -> dict[str, Any]:
    """The page's text as the numbers that it was read as."""
    values: dict[str, Any] = {}
    for settings in (session.settings[agent] for agent in agents):
        values |= {name: value for name, value in (vars(settings) | settings.options).items() if value is not None}
    return {name: values.get(name, given) for name, given in options.items()}


def _written(
    verb: str, session: Session, agents: Sequence[str], options: Mapping[str, Any], remark: str = ""
) -> Recipe:
    source = session.world.source
    if source is None:  # painted or loaded
        source, remark = Source(files.WORLD_FILE, {}), f"download the world file first{'; ' * bool(remark)}{remark}"
    world = f"tabrl.world({', '.join([repr(source.name), *keywords(source.options)])})"
    arguments = [world if source.options else repr(source.name), *map(repr, agents), *keywords(options)]
    command = quoted(["tabrl", verb, *world_words(source, *agents), *flags(options)])
    return Recipe(command, f"tabrl.{verb}({', '.join(arguments)}){f'  # {remark}' * bool(remark)}")
