"""`sweep`."""

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack
from functools import cache
from pathlib import Path
from threading import Event
from typing import Any, Literal

from tabrl.errors import InputError
from tabrl.experiments.collecting import Collector
from tabrl.experiments.dispatch import Crew, threads
from tabrl.experiments.folder import CSV, FIGURE, REPORT, Folder, current_versions, opened
from tabrl.experiments.identity import digest
from tabrl.experiments.plan import Setting, plan
from tabrl.experiments.ranking import Row, rank
from tabrl.experiments.request import Request, read_file
from tabrl.experiments.result import Contest, Sweep
from tabrl.files import PathLike, replacing
from tabrl.training.api import check_order, unpacked
from tabrl.training.attending import Report, ctrl_c_sets, progress_bar
from tabrl.training.engine import worker_count
from tabrl.training.statistics import Measure
lazy from tabrl.experiments.cluster import workers_of
lazy from tabrl.experiments.page import figure_png, write_page

FRESH = 1_000_000_000  # the number of the first fresh run, far beyond those of any sweep


def sweep(world: Any, *agents: Any, progress: bool | Report = True, stop: Event | None = None, **options: Any) -> Sweep:
    """Train every combination of some values, rank the settings, and run the winner again on fresh seeds.

    world: what `tabrl.world` accepts, or a list of such. With no agents, a TOML file that holds these arguments.
    agents: as for `compare`. An agent or a world can have values of its own: `{"name": "sarsa", "alpha": [0.1, 0.5]}`.
    The options of `train`: each a value, or a list of values to try. It goes to the agents that take it.
    world_options: the same for worlds, as in `{"size": [4, 8]}`.
    rank_by: "return" (online), "regret", or "steps" until the policy stays optimal; "error" for predictors.

    out: a folder for the work and the reports, or True to have one named. The same call carries on from what is there.
    workers: threads; all cores by default.
    cluster: a Dask client, or a scheduler's address, to do the work in place of threads.
    progress, stop: as for `train`. Stopping raises KeyboardInterrupt, and what was finished stays in `out`.
    """
    if not agents and isinstance(world, str | os.PathLike) and Path(world).suffix.lower() == ".toml":
        options = _overridden(read_file(world), options)
        world, agents = options.pop("worlds"), (options.pop("agents"),)
    out, workers, cluster = (options.pop(name, None) for name in ("out", "workers", "cluster"))
    check_order(world)
    request = Request.create(world, unpacked(agents), **options)
    settings, measure = plan(request)
    workers = worker_count(workers)

    with ExitStack() as stack:
        crew = cache(lambda: stack.enter_context(_crew(settings, workers, cluster)))
        folder = stack.enter_context(opened(_folder_for(out, settings), settings)) if out else None
        contests = _contests(Collector(settings, folder, crew, stop or Event()), measure, progress)
        versions, path = (folder.versions, folder.path) if folder else (current_versions(), None)
        result = Sweep(request, measure, contests, versions, path)
        if folder:
            _write_reports(result, folder)
    return result


def _overridden(in_file: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """A file's arguments, with those of the call in their place."""
    options = in_file | {name: value for name, value in given.items() if value is not None}
    if given.get("out") is True:
        options["out"] = in_file.get("out", True)
    if given.get("world_options") and isinstance(in_file.get("world_options"), dict):
        options["world_options"] = in_file["world_options"] | given["world_options"]
    return options


def _crew(settings: Sequence[Setting], workers: int, cluster: Any) -> AbstractContextManager[Crew]:
    if cluster is None:
        return threads(settings, workers)
    return workers_of(cluster, settings)


def _folder_for(out: PathLike | Literal[True], settings: Sequence[Setting]) -> Path:
    return Path(f"sweep-{digest(sorted(each.key for each in settings))[:8]}" if out is True else out)


def _contests(collector: Collector, measure: Measure, progress: bool | Report) -> list[Contest]:
    with ctrl_c_sets(collector.stop):
        with progress_bar("sweep", progress) as report:
            samples = collector.collect(collector.settings, 0, report)
        if all(sample.problem for sample in samples):
            raise InputError(str(samples[0].problem))
        rankings = rank(samples, measure)
        finalists = [*ranking.finalists for ranking in rankings]
        with progress_bar("fresh seeds", progress is True) as report:
            fresh = {sample.setting: Row(sample, measure) for sample in collector.collect(finalists, FRESH, report)}
    return [Contest(ranking, [fresh[setting] for setting in ranking.finalists]) for ranking in rankings]


def _write_reports(result: Sweep, folder: Folder) -> None:
    png = figure_png(result)
    with folder.writing(FIGURE) as path, replacing(path) as file:
        file.write(png)
    with folder.writing(REPORT) as path:
        write_page(result, png, path)
    with folder.writing(CSV) as path:
        result.to_csv(path)
