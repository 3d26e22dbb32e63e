"""Repeatable draws. This is part of the rules format: changing it would change every stored match.

No number here passes 10^15 and no quotient 2^27, so a spreadsheet's `MOD` gives the same results.
Squaring is what keeps neighboring seeds, turns and members unrelated; a linear generator would not.
"""

import hashlib

#: Primes just under the square root of 10^15.
MODULUS = 31_619_993
INNER_MODULUS = 31_600_001
SEED_SPLIT = 10_000_000
MEMBER_STRIDE = 7_368_787
#: For each round of `turn_keys`: a constant, and what the turn is multiplied by.
ROUNDS = (
    (14_142_135, 1),
    (17_320_508, 7_919),
    (22_360_679, 0),
    (26_457_513, 3_571),
    (3_166_247, 0),
    (6_055_512, 0),
    (11_231_056, 0),
    (13_588_989, 0),
)


def turn_keys(seed: int, turn: int) -> tuple[int, int, int]:
    """The three numbers that all of a turn's draws start from: the last of a Feistel network's rounds."""
    chain = list(divmod(seed, SEED_SPLIT))
    for constant, weight in ROUNDS:
        chain.append((chain[-1] ** 2 + chain[-2] + constant + turn * weight) % MODULUS)
    return chain[-3], chain[-2], chain[-1]


def stream_keys(stream: str) -> tuple[int, int]:
    """The two numbers that stand for a draw's name."""
    digest = hashlib.sha256(stream.casefold().encode("utf-8")).digest()
    return int.from_bytes(digest[:8]) % MODULUS, int.from_bytes(digest[8:16]) % INNER_MODULUS


def draw(keys: tuple[int, int, int], stream: tuple[int, int], member: int, sides: int) -> int:
    """A whole number from 0 to `sides` - 1. `member` is from 0 to `MODULUS` - 1."""
    mixed = (keys[0] + stream[0] + member * MEMBER_STRIDE) % MODULUS
    mixed = (mixed**2 + keys[1] + stream[1]) % INNER_MODULUS
    mixed = (mixed**2 + keys[2]) % MODULUS
    return mixed * sides // MODULUS
