from .api import sweep as sweep
from .result import Sweep as Sweep
