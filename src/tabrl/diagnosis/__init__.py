"""Why it is not learning: `doctor` for a run or a table, `check` for a program.

Names load on first use, so that a checked program's process does not wait for Numba.
"""

lazy from tabrl.diagnosis.checking.api import check
lazy from tabrl.diagnosis.checking.folder import Checks
lazy from tabrl.diagnosis.checking.report import Check
lazy from tabrl.diagnosis.doctoring.api import doctor
lazy from tabrl.diagnosis.doctoring.diagnosis import Diagnoses, Diagnosis
lazy from tabrl.diagnosis.findings import Finding

__all__ = ["Check", "Checks", "Diagnoses", "Diagnosis", "Finding", "check", "doctor"]
