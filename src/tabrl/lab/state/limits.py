"""How much one page may ask for. Larger jobs belong on the command line."""

from tabrl.errors import InputError
from tabrl.model import MDP
from tabrl.worlds import Grid

MOST_UPLOAD_BYTES = 20_000_000
MOST_UNPACKED_BYTES = 200_000_000  # of a result file
MOST_WORLD_BYTES = 100_000  # of a world file
MOST_SIDE = 40  # of a grid that is resized
GROWTH = 4  # a world's whole-number option may be this many times its default, or MOST_SIDE
MOST_CELLS = 10_000  # of a grid that is loaded
MOST_PAIRS = 100_000  # states times actions
MOST_FALLS = 10_000  # cliff cells times starts, since a fall can lead to each start
MOST_EPISODE_STEPS = 100_000
MOST_AGENTS = 4
MOST_COUNTS = {"episodes": 500_000, "runs": 1000}
MOST_OWN_OPTION = 200  # such as n, or planning
MOST_EPISODES = 10_000_000  # over all runs of a comparison
MOST_ENTRIES = 5_000_000  # over all tables of a comparison
MOST_SECONDS = 120  # for a comparison, by its forecast
MOST_JUMP_SECONDS = 3  # for one jump ahead
MOST_MARKED_BYTES = 32_000_000  # kept for going back
MOST_POINTS = 170  # of a curve; more would slow the page, and a moving average needs few


def check_limit(what: str, amount: float, most: float, way_out: str = "Ask for less") -> None:
    if amount > most:
        problem = f"{what}: {amount:,.0f} is over the lab's limit of {most:,}."
        raise InputError(f"{problem} {way_out}, or use tabrl train, compare or solve.")


def check_runs(what: str, amount: float, most: float, runs: int) -> None:
    """For an amount that grows with the runs."""
    fitting = int(runs * most / amount) if amount else runs
    check_limit(what, amount, most, f"Set Runs to {fitting:,} or fewer" if fitting else "Ask for fewer episodes")


def check_grid(grid: Grid) -> None:
    """This comes before its model is built."""
    tiles = [grid.legend[letter] for row in grid.rows for letter in row]
    cliffs, starts = sum(tile.kind == "cliff" for tile in tiles), sum(tile.start for tile in tiles)
    check_limit(f"The cells of {grid.name}", len(tiles), MOST_CELLS, "Choose a smaller map")
    check_limit(f"The cliff cells times the starts of {grid.name}", cliffs * starts, MOST_FALLS)


def check_world(world: MDP) -> None:
    check_limit(f"The states times the actions of {world.name}", world.legal.size, MOST_PAIRS, "Choose a smaller world")
    check_limit(f"The time limit of {world.name}", world.episode_cap, MOST_EPISODE_STEPS)
