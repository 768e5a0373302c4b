"""Getting the runs that are wanted: from the folder where it has them, and otherwise by training."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from threading import Event

import numpy as np

from tabrl.experiments.dispatch import TASKS_IN_HAND, Crew, carry_out
from tabrl.experiments.folder import Folder
from tabrl.experiments.plan import Setting
from tabrl.experiments.work import RUN, Done, Piece, blank_records, piece_size
from tabrl.model.arrays import Records
from tabrl.training.attending import Report
from tabrl.training.runs import check_room


class Sample:
    """A setting's runs from `first_run` on, filled in as they arrive."""

    def __init__(self, setting: Setting, first_run: int) -> None:
        self.setting, self.first_run = setting, first_run
        self.records = blank_records(setting.setup.settings.runs)
        self.missing = np.ones(len(self.records), bool)
        self.problem: str | None = None  # why it could not be trained

    def fill(self, first_run: int, records: Records) -> None:
        """Take those of the records that belong here."""
        offset = first_run - self.first_run
        begin, end = max(0, offset), min(len(self.records), offset + len(records))
        if begin < end:
            self.records[begin:end], self.missing[begin:end] = records[begin - offset : end - offset], False

    def gaps(self, most: int) -> Iterator[tuple[int, int]]:
        """The first run and the length of each stretch that is missing, cut to at most this length."""
        for begin, end in np.flatnonzero(np.diff(self.missing, prepend=False, append=False)).reshape(-1, 2).tolist():
            yield from ((self.first_run + first, min(most, end - first)) for first in range(begin, end, most))


@dataclass(frozen=True)
class Collector:
    settings: Sequence[Setting]
    folder: Folder | None
    crew: Callable[[], Crew]  # not called unless there is work to do
    stop: Event

    def collect(self, settings: Sequence[Setting], offset: int, report: Report) -> list[Sample]:
        """Each setting's runs, numbered from its own first plus `offset`."""
        check_room(sum(each.setup.settings.runs for each in settings), 2 * RUN.itemsize)
        samples = {each: Sample(each, each.setup.settings.first_run + offset) for each in settings}
        if self.folder:
            by_key: dict[str, list[Sample]] = {}
            for setting, sample in samples.items():
                by_key.setdefault(setting.key, []).append(sample)
            for key, first_run, records in self.folder.read():
                for sample in by_key.get(key, ()):
                    sample.fill(first_run, records)
        if missing := sum(int(sample.missing.sum()) for sample in samples.values()):
            self._train(samples, missing, report)
        if self.stop.is_set():
            raise KeyboardInterrupt
        for sample in samples.values():
            if sample.problem:  # which of its runs got through depends on how they were cut into pieces
                sample.records = blank_records(len(sample.records))
        return list(samples.values())

    def _train(self, samples: dict[Setting, Sample], missing: int, report: Report) -> None:
        if self.folder:
            self.folder.begin()
        crew, trained = self.crew(), 0
        fair_share = missing // (TASKS_IN_HAND * max(1, crew.cores()))
        pieces = [
            Piece(position, *gap)
            for position, setting in enumerate(self.settings)
            if setting in samples
            for gap in samples[setting].gaps(piece_size(setting.setup, fair_share))
        ]
        with closing(carry_out(pieces, crew, self.stop)) as arrivals:
            for arrived in arrivals:
                self._take_in(arrived, samples)
                trained += sum(each.piece.runs for each in arrived)
                if so_far := trained + crew.runs_under_way():  # until the first report, the bar says "compiling"
                    report(so_far / missing)

    def _take_in(self, arrived: list[Done], samples: dict[Setting, Sample]) -> None:
        work = []
        for piece, records, problem in arrived:
            sample = samples[self.settings[piece.setting]]
            if records is None:
                sample.problem = sample.problem or problem
            else:
                sample.fill(piece.first_run, records)
                work.append((sample.setting.key, piece.first_run, records))
        if self.folder and work:
            self.folder.keep(work)
