from .errors import InputError as InputError
from .model import MDP as MDP
from .planning import evaluate as evaluate
from .planning import solve as solve
from .worlds import world as world
