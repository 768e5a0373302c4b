"""What a rule can remember beside Q. A rule asks for one by naming its type: `def rule(agent, step, traces: Traces)`.

A memory is a named tuple of arrays, made for many runs at once by `allocate`. One with a long, mostly empty array says
in `in_use` how much of each row matters, and only that is kept while a run is not training. Such an array may gain
one entry a step, and is given more room as it fills.
"""

from tabrl.agents.memory.episode import Episode
from tabrl.agents.memory.model import Model
from tabrl.agents.memory.queue import PriorityQueue
from tabrl.agents.memory.sizes import Sizes
from tabrl.agents.memory.tables import QTable, Table, TwoQTables
from tabrl.agents.memory.traces import Trace, Traces

__all__ = ["Episode", "Model", "PriorityQueue", "QTable", "Sizes", "Table", "Trace", "Traces", "TwoQTables"]
