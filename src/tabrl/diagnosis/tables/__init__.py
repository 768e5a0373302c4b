"""Q tables as people keep them: in files, arrays and dicts."""

from tabrl.diagnosis.tables.arranging import action_order, arrange
from tabrl.diagnosis.tables.reading import SavedTable, read
from tabrl.diagnosis.tables.sheets import EMPTY

__all__ = ["EMPTY", "SavedTable", "action_order", "arrange", "read"]
