"""How large input may be. Each is well above real use, and checked before memory is spent."""

from palace_gym.errors import InputError

MAX_NODES = 2_000_000
MAX_GRID_SIDE = 4_096
MAX_DEGREE = 256
MAX_ROUTE_MOVES = 65_000  # distances are kept in 16 bits
MAX_CAPACITY = 100_000
MAX_AGENTS = 100_000
MAX_AGENTS_TIMES_NODES = 4_000_000_000  # every agent needs a table of distances
MAX_STEPS = 100_000_000
MAX_JOB_RATE = 10_000
MAX_STREAM_JOBS = 2**31 - 2  # a count is kept in 32 bits
MAX_POOL = 500_000
MAX_REVEAL = 100
MAX_LISTED_JOBS = 2_000_000  # after scaling
MAX_WAITING_JOBS = 10_000_000
MAX_DEMAND_SCALE = 1_000
MAX_RESAMPLED_DAYS = 40_000
MAX_FILE_BYTES = 256 * 2**20
MAX_PLAN_BYTES = 2**30  # unzipped
MAX_LINES = 2_000_000  # of a file that has an entry on each
MAX_TEXT_LENGTH = 10_000
MAX_YAML_DEPTH = 32
MAX_YAML_VALUES = 1_000_000  # with every alias written out


def refuse_over(count: int, limit: int, what: str, place: str) -> None:
    if count > limit:
        raise InputError(f"{place}: {count:,} {what} is over the limit of {limit:,}. Use fewer.")
