"""Several agents' results in one world."""

from collections.abc import Iterator, Sequence
from typing import Any

from tabrl.agents.catalogue import AgentLike
from tabrl.errors import unknown
from tabrl.training.result import Interrupted, Result
from tabrl.training.showing import Shown


class Comparison(Shown):
    """Index it by an agent's name or position, or loop over its results."""

    def __init__(self, results: Sequence[Result]) -> None:
        self._results = list(results)

    @property
    def results(self) -> list[Result]:
        return self._results

    def train_on(self, *, agent: AgentLike | None = None, **options: Any) -> Comparison:
        """Train each result on, as `Result.train_on` does. `agent` is your own algorithm, if one of them used it."""
        results = list(self.results)
        for i, result in enumerate(results):
            try:
                results[i] = result.train_on(agent=agent if result.setup.about.fingerprint else None, **options)
            except Interrupted as interruption:
                waiting = [later.extended(options.get("episodes"), options.get("steps")) for later in results[i + 1 :]]
                raise Interrupted(Comparison([*results[:i], interruption.result, *waiting])) from None
        return Comparison(results)

    def __getitem__(self, agent: str | int) -> Result:
        by_label = {result.label: result for result in self.results}
        if isinstance(agent, str) and agent not in by_label:
            raise unknown("agent", agent, by_label)
        return by_label[agent] if isinstance(agent, str) else self.results[agent]

    def __iter__(self) -> Iterator[Result]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)

    def __repr__(self) -> str:
        return f"<Comparison of {', '.join(result.label for result in self)} on {self[0].world.name}>"
