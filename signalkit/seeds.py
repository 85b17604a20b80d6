"""Game seeds. Each purpose has its own range, so nothing is ever ranked on a game it was trained or chosen on."""

import zlib

from signalkit.errors import UserError

LEADERBOARD = range(1_000_000_000)
VALIDATION = range(1_000_000_000, 1_100_000_000)
TUNING = range(1_100_000_000, 1_200_000_000)
TRAINING = range(1_200_000_000, 2_100_000_000)
EXPERIMENT = range(2_100_000_000, 2_140_000_000)  # SUMO's seed is a 32-bit integer


def leaderboard_seeds(first: int, count: int) -> range:
    if first not in LEADERBOARD or first + count > LEADERBOARD.stop:
        raise UserError(f"--seed {first}: leaderboard seeds run from 0 to {LEADERBOARD.stop - 1}")
    return range(first, first + count)


def training_seed(run_seed: int, member: int, game: int) -> int:
    start = zlib.crc32(f"{run_seed}/{member}".encode())
    return TRAINING[(start + game) % len(TRAINING)]
