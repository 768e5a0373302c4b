"""Putting settings in order, and saying which of them could be as good as the best."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tabrl.experiments.collecting import Sample
from tabrl.experiments.plan import Setting, labelled
from tabrl.model import MDP
from tabrl.model.arrays import Floats
from tabrl.training import statistics
from tabrl.training.statistics import ERROR, ONLINE_RETURN, REGRET, Difference, Interval, Measure

TARGETS = ("gamma", "policy")  # options that change what regret and error are measured against


@dataclass(frozen=True, eq=False)
class Row:
    """A setting's runs, and what they come to. `sample.records` has a record for each run."""

    sample: Sample
    measure: Measure

    @property
    def setting(self) -> Setting:
        return self.sample.setting

    @property
    def runs(self) -> int:
        return len(self.sample.records)

    def figures(self, measure: Measure | None = None) -> Floats:
        """Each run's figure; not finite if it failed."""
        records = self.sample.records
        return np.where(records["diverged"], np.nan, records[(measure or self.measure).name])

    def count(self, flag: str) -> int:
        """The runs for which this field of the record is true, or not zero."""
        return int(np.count_nonzero(self.sample.records[flag]))

    @cached_property
    def failed(self) -> int:
        return int(np.count_nonzero(~np.isfinite(self.figures())))

    @cached_property
    def mean(self) -> Interval:
        """Over the runs that did not fail."""
        figures = self.figures()
        return Interval.of(figures[np.isfinite(figures)])

    @cached_property
    def interquartile_mean(self) -> Interval:
        return statistics.interquartile_mean(self.measure, self.figures())

    @cached_property
    def standing(self) -> tuple[float, ...]:
        """A key that sorts the best first. Online return settles ties, such as among those with no regret."""
        measures = dict.fromkeys((self.measure, ONLINE_RETURN))
        return tuple(*statistics.standing(each.merits(self.figures(each))) for each in measures)

    @property
    def has_regret(self) -> bool:
        return isinstance(self.setting.setup.world, MDP) and not self.setting.algorithm.predicts

    def to_dict(self) -> dict[str, Any]:
        setting, records = self.setting, self.sample.records
        regret = np.where(np.isnan(records["regret"]), np.inf, records["regret"])
        graded = {
            "optimal_runs": self.count("optimal"),
            "looping_runs": self.count("loops"),
            "median_regret": float(np.median(regret)),
        }
        entry = {"world": setting.place.label, "agent": setting.agent, "label": setting.label, "runs": self.runs}
        entry |= {
            "online_return": asdict(Interval.of(records["online_return"])),
            **(graded if self.has_regret else dict.fromkeys(graded)),
            "diverged_runs": self.count("diverged"),
            "failed_runs": self.failed,
            "mean": asdict(self.mean),
            "lopsided": self.mean.lopsided,
            "interquartile_mean": asdict(self.interquartile_mean),
            "problem": self.sample.problem,
            "settings": setting.setup.settings.as_options() | {"first_run": self.sample.first_run},
        }
        swept = setting.place.parameters | setting.parameters
        return entry | {name: value for name, value in swept.items() if name not in entry}


@dataclass(frozen=True, eq=False)
class Ranking:
    """Settings that can fairly be compared, best first."""

    title: str
    varied: dict[str, Any]  # the values that set it apart from other rankings in its world
    rows: list[Row]

    @cached_property
    def differences(self) -> dict[Row, Difference]:
        """The first against each of the others that could be trained."""
        first, *rest = self.rows
        figures, every_pair = first.figures(), math.comb(len(self.rows), 2)
        return {
            row: statistics.difference(
                row.measure, {first.setting.label: figures, row.setting.label: row.figures()}, every_pair
            )
            for row in rest
            if not row.sample.problem
        }

    @property
    def finalists(self) -> list[Setting]:
        """The winner, and then each other agent's best; or with one agent, the runner-up."""
        trained = [row for row in self.rows if not row.sample.problem]
        leaders = list(best_of_each(trained).values())
        return [row.setting for row in (leaders if len(leaders) > 1 else trained[:2])]


def best_of_each(rows: Iterable[Row]) -> dict[str, Row]:
    """The first of these rows for each agent."""
    best: dict[str, Row] = {}
    for row in rows:
        best.setdefault(row.setting.agent, row)
    return best


def rank(samples: Sequence[Sample], measure: Measure) -> list[Ranking]:
    """A ranking for each world. By regret or error, there is also one for each discount or policy."""
    by_world: dict[str, list[Row]] = {}
    for sample in samples:
        by_world.setdefault(sample.setting.place.label, []).append(Row(sample, measure))
    groups: dict[str, Ranking] = {}
    for rows in by_world.values():
        targets = [_target(row.setting) if measure in (REGRET, ERROR) else {} for row in rows]
        apart = [name for name in targets[0] if len({target[name] for target in targets}) > 1]
        for row, target in zip(rows, targets, strict=True):
            varied = row.setting.place.parameters | {name: target[name] for name in apart}
            title = labelled(row.setting.place.world.name, varied)
            groups.setdefault(title, Ranking(title, varied, [])).rows.append(row)
    for ranking in groups.values():
        ranking.rows.sort(key=lambda row: row.standing)
    return list(groups.values())


def _target(setting: Setting) -> dict[str, Any]:
    return {name: setting.parameters.get(name, getattr(setting.setup.settings, name)) for name in TARGETS}
