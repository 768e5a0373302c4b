"""A run's α and ε, in words and as settings that `train` takes."""

import numpy as np

from tabrl.diagnosis.checking.arrays import spread
from tabrl.diagnosis.checking.explanation import Explanation
from tabrl.diagnosis.checking.exploring import Choices
from tabrl.diagnosis.checking.fitting import AVERAGE
from tabrl.diagnosis.checking.record import Array

type Setting = float | str


def alpha_of(explanation: Explanation) -> tuple[str, Setting | None]:
    """In words, and as a setting if `train` has one like it."""
    fit, changes = explanation.fit, explanation.changes
    if fit.alpha is not None:
        return f"{fit.alpha:.6g}", fit.alpha
    if fit.pace == AVERAGE:
        return AVERAGE, AVERAGE
    known = np.flatnonzero(changes.inner & changes.clear & explanation.matched)
    known = known[np.argsort(changes.clocks[fit.pace][known], kind="stable")]
    known = known[spread(len(known), 2000)]
    alphas = (changes.change / fit.errors(changes, explanation.targets[:, 0]))[known]
    alphas = np.clip(alphas, explanation.alphas[0][known], explanation.alphas[1][known])
    words = f"falling with {fit.pace} from {alphas[0]:.3g} to {alphas[-1]:.3g}"
    if fit.pace in ("episodes", "steps"):
        return words, _nearest(changes.clocks["episodes"][known], alphas)
    visits = changes.clocks["visits"][known]
    power = round(float(-np.log(alphas[-1]) / np.log(visits[-1])), 3)
    return (f"1/n^{power:g}",) * 2 if np.allclose(alphas, visits**-power, rtol=0.01) else (words, None)


def epsilon_of(choices: Choices, inverted: bool) -> Setting | None:
    """The ε that the program meant to use, if it explores in that way."""
    seen = float(np.mean(choices.rates()))
    for hint, rate in choices.named_rates():
        as_named = abs(rate.mean() - seen) <= abs(1 - rate.mean() - seen)
        if choices.agrees_with(rate if as_named else 1 - rate):
            firsts = np.flatnonzero(choices.run.first)
            episodes = spread(len(firsts), 2000)
            values = hint.at_steps(choices.run.times[firsts[episodes]]).clip(0, 1)
            return _nearest(episodes, values if as_named or inverted else 1 - values)
    return round(seen, 2) if choices.agrees_with(np.array(seen)) else None


def _nearest(episodes: Array, values: Array) -> Setting | None:
    """The constant, linear or exponential schedule that is closest, if any is close."""
    start, end = (float(f"{max(value, 1e-6):.3g}") for value in (values[0], values[-1]))
    if np.ptp(values) < 1e-9:
        return float(f"{values[0]:.6g}")
    spans = np.unique(np.geomspace(1, episodes[-1] + 1, 200).round().astype(int))
    done = np.minimum(episodes / spans[:, None], 1)
    shapes = {"linear": start + (end - start) * done, "exponential": start * (end / start) ** done}
    errors = {shape: np.abs(curves - values).mean(axis=1) for shape, curves in shapes.items()}
    shape = min(errors, key=lambda shape: errors[shape].min())
    close = errors[shape].min() < 0.15 * values.mean()
    return f"{shape}:{start}:{end}:{spans[errors[shape].argmin()]}" if close else None
