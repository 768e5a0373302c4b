from dataclasses import dataclass

import pytest

import tabrl


@dataclass(frozen=True)
class Case:
    name: str
    source: str
    fault: str | None = None
    rule: str | None = None
    alpha: float | None = None  # if constant
    gamma: float | None = None

    def check(self, folder, **options):
        path = folder / "program.py"
        path.write_text(self.source, encoding="utf-8")
        return tabrl.check(path, **{"grade": False, "max_steps": 200_000} | options)

    def problem(self, found):
        """What is wrong with a check of this program, if anything."""
        faults = found.codes("fault")
        if self.fault and self.fault not in faults:
            return "missed"
        if set(faults) - {self.fault}:
            return "falsely accused"
        if self.fault:
            return None
        if found.verdict != ("correct" if self.rule else "unverified"):
            return "not identified" if self.rule else "wrongly passed"
        right = (found.rule, found.alpha, found.gamma) == pytest.approx((self.rule, self.alpha, self.gamma), abs=1e-6)
        return None if right or not self.rule else "wrong parameters"
