from .checking.api import check as check
from .checking.folder import Checks as Checks
from .checking.report import Check as Check
from .doctoring.api import doctor as doctor
from .doctoring.diagnosis import Diagnoses as Diagnoses
from .doctoring.diagnosis import Diagnosis as Diagnosis
from .findings import Finding as Finding
