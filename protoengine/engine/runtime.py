"""The helpers that generated code calls. Numba compiles them too, so nothing in them may pass 64 bits.

An arithmetic helper may give any number past `LARGEST` in place of a result that is past it.
"""

from protoengine.engine.memory import State
from protoengine.ir.chance import INNER_MODULUS, MEMBER_STRIDE, MODULUS
from protoengine.ir.geometry import SQUARE_DIRECTIONS
from protoengine.ir.types import LARGEST, SCALE

#: Two bits for each direction from 1, holding its step plus one.
_STEPS_X = sum((dx + 1) << 2 * k for k, (dx, _) in enumerate(SQUARE_DIRECTIONS.values(), 1))
_STEPS_Y = sum((dy + 1) << 2 * k for k, (_, dy) in enumerate(SQUARE_DIRECTIONS.values(), 1))


def g_mul(a: int, b: int) -> int:
    return a * b if -4e18 < 1.0 * a * b < 4e18 else LARGEST + 1


def g_round_div(a: int, b: int) -> int:
    if b == 0:
        return 0
    size = (2 * abs(a) + abs(b)) // (2 * abs(b))
    return size if (a < 0) == (b < 0) else -size


def g_decimal_mul(a: int, b: int) -> int:
    units, millionths = abs(a) // SCALE, abs(a) % SCALE
    size = g_mul(units, abs(b)) + millionths * (abs(b) // SCALE)
    size += (millionths * (abs(b) % SCALE) + SCALE // 2) // SCALE
    return size if (a < 0) == (b < 0) else -size


def g_div(a: int, b: int) -> int:
    """Long division, three places at a time."""
    if b == 0:
        return 0
    divisor = abs(b)
    units = abs(a) // divisor
    if units > LARGEST // SCALE:
        return LARGEST + 1
    rest = abs(a) % divisor * 1000
    size = units * SCALE + rest // divisor * 1000 + g_round_div(rest % divisor * 1000, divisor)
    return size if (a < 0) == (b < 0) else -size


def g_draw(m: State, keys: int, stream: int, inner_stream: int, member: int, sides: int) -> int:
    """`chance.draw`, with the turn's keys from `m.Q[keys]`."""
    words = m.Q
    mixed = (words[keys] + stream + member * MEMBER_STRIDE) % MODULUS
    mixed = (mixed * mixed + words[keys + 1] + inner_stream) % INNER_MODULUS
    mixed = (mixed * mixed + words[keys + 2]) % MODULUS
    return mixed * (sides // MODULUS) + mixed * (sides % MODULUS) // MODULUS


def g_neighbor(square: int, direction: int, wrapped: int, width: int, height: int) -> int:
    """`Geometry.neighbor` on a square board."""
    if square <= 0:
        return 0
    y = (square - 1) // width
    x = square - 1 - y * width + (_STEPS_X >> 2 * direction & 3) - 1
    y += (_STEPS_Y >> 2 * direction & 3) - 1
    if 0 <= x < width and 0 <= y < height:
        return y * width + x + 1
    return y % height * width + x % width + 1 if wrapped else 0


def g_sort(m: State, first: int, count: int) -> int:
    """Heapsort of `count` words from `m.Q[first]`."""
    words = m.Q
    unsifted = count // 2
    while count > 1:
        if unsifted:
            unsifted -= 1
        else:
            count -= 1
            words[first], words[first + count] = words[first + count], words[first]
        parent, sinking = unsifted, words[first + unsifted]
        while 2 * parent + 1 < count:
            child = 2 * parent + 1
            if child + 1 < count and words[first + child + 1] > words[first + child]:
                child += 1
            if words[first + child] <= sinking:
                break
            words[first + parent] = words[first + child]
            parent = child
        words[first + parent] = sinking
    return 0
