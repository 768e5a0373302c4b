"""The way out, for options that people know under other names. The nearest spelling would often mislead them."""

from collections.abc import Collection

from tabrl.errors import InputError, unknown

TIME_LIMIT = "An episode's limit belongs to the world: --set time_limit=100, or tabrl.world(name, time_limit=100)."
HINTS = {
    name: hint
    for names, hint in {
        "lr learning_rate step_size stepsize": "The step size is called alpha.",
        "discount discount_factor discount_rate": "The discount is called gamma.",
        "e eps explore exploration_rate": "The chance of a random action is called epsilon.",
        "decay decay_rate epsilon_decay eps_decay epsilon_min min_epsilon epsilon_start epsilon_end alpha_decay": (
            "Give epsilon or alpha a decay as its value: exponential:1:0.01 goes from 1 down to 0.01."
        ),
        "max_steps max_episode_steps max_steps_per_episode time_limit horizon": TIME_LIMIT,
        "first_visit": "Monte Carlo counts first visits already, unless it is given every_visit.",
        "seeds trials repeats n_seeds": "Each run has a seed of its own, and their number is called runs.",
        "table q_table": "To print a Q table, add --save r.npz, and then run `tabrl show r.npz --table`.",
        "render render_mode": "To see it learn, use tabrl watch.",
    }.items()
    for name in names.split()
}
WORLD_OPTIONS = "A world's own options go in --set NAME=VALUE, or to tabrl.world."


def unknown_option(agent: str, name: str, allowed: Collection[str]) -> InputError:
    if name in HINTS:
        return InputError(f'Unknown option for {agent} "{name}". {HINTS[name]}')
    return InputError(f"{unknown(f'option for {agent}', name, sorted(allowed))} {WORLD_OPTIONS}")


def check_single(name: str, value: object) -> None:
    """Refuse several values where one is wanted."""
    if isinstance(value, list | tuple) or (isinstance(value, str) and "," in value):
        raise InputError(
            f"{name} takes one value, with no comma in it, not {value!r}. To try several, use tabrl sweep."
        )
