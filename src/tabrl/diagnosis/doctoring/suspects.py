"""A possible cause, with the changes that would cure it if it is the real one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from tabrl.diagnosis.findings import Finding, Severity

type Changes = Mapping[str, Any]  # options of `train`, or the world's time_limit


class Certainty(Enum):
    PROVEN = auto()  # it is reported whatever the trials show
    LIKELY = auto()  # it is reported unless its remedies are tried and fail
    POSSIBLE = auto()  # it is reported only if a remedy works


@dataclass(frozen=True)
class Suspect:
    finding: Finding
    remedies: Sequence[Changes] = ()
    certainty: Certainty = Certainty.PROVEN


def fault_if(harmful: bool) -> Severity:
    return "fault" if harmful else "note"
