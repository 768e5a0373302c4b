"""What a diagnosis has to say, and how it is printed."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, Literal

from rich.console import Group
from rich.table import Table
from rich.text import Text

type Severity = Literal["fault", "note"]
COLOURS = {"fault": "bold red", "note": "bold cyan"}


@dataclass(frozen=True)
class Finding:
    """A fault did harm that can be shown. A note is worth knowing, and accuses nobody."""

    code: str
    severity: Severity
    message: str
    line: int | None = None  # in the user's program
    evidence: tuple[str, ...] = ()
    fix: str | None = None
    command: str | None = None  # to paste, so it is printed on one line

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "evidence": list(self.evidence)}

    def __rich__(self) -> Group:
        place = "" if self.line is None else f", line {self.line}"
        heading = Text.assemble((self.severity.capitalize(), COLOURS[self.severity]), (f" {self.code}{place}", "bold"))
        body = Table.grid(padding=(0, 0, 0, 2), pad_edge=True)
        body.add_column(overflow="fold")
        for line in (self.message, *self.evidence, *([f"Fix: {self.fix}"] if self.fix else [])):
            body.add_row(Text(line))
        pasted = [Text(f"    {self.command}", style="green", no_wrap=True, overflow="ignore")] if self.command else []
        return Group(heading, body, *pasted)


def any_fault(findings: Iterable[Finding]) -> bool:
    return any(finding.severity == "fault" for finding in findings)


def faults_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda finding: finding.severity != "fault"))
