"""`ir.chance` as formulas.

LibreOffice's `MOD` fails where a quotient of eight digits is just under a whole number. So the square of
x is taken as x times x less the modulus, which leaves the same remainder and a quotient of seven digits.
"""

from functools import cached_property

from protoengine.formulas import algebra as al
from protoengine.formulas.arithmetic import floor_divide, modulo
from protoengine.formulas.terms import Origin, Term, call
from protoengine.ir import chance
from protoengine.ir.chance import INNER_MODULUS, MODULUS


def _squared_plus(number: Term, offset: Term, modulus: int) -> Term:
    return call("MOD({0}*({0}-{2})+{1},{2})", number, offset, modulus, span=(0, modulus - 1))


class Dice:
    """The draws of one turn."""

    def __init__(self, seed: Term, turn: Term) -> None:
        self._seed, self._turn = seed, turn

    @cached_property
    def _keys(self) -> list[Term]:
        pool = self._seed.pool
        origin, pool.origin = pool.origin, Origin("Chance")
        split = pool.number(chance.SEED_SPLIT)
        chain = [floor_divide(self._seed, split), modulo(self._seed, split)]
        for number, (constant, weight) in enumerate(chance.ROUNDS, 1):
            offset = al.add(al.add(chain[-2], al.multiply(self._turn, weight)), constant)
            chain.append(_squared_plus(chain[-1], offset, MODULUS).called(f"dice key {number}", pinned=True))
        pool.origin = origin
        return chain[-3:]

    def draw(self, stream: str, member: Term, sides: Term) -> Term:
        first, second = chance.stream_keys(stream)
        keys, pool = self._keys, member.pool
        stride = al.multiply(al.clamp(member, 0, MODULUS - 1), chance.MEMBER_STRIDE)
        start = pool.number((stride.low + first) % MODULUS) if stride.is_constant else al.add(stride, first)
        # Written out whole, so that a draw for every square of a board takes no columns.
        mixed = "MOD({0}+{1}," + f"{MODULUS})"
        for key, modulus in (("{2}+{3}", INNER_MODULUS), ("{4}", MODULUS)):
            mixed = f"MOD({mixed}*({mixed}-{modulus})+{key},{modulus})"
        template = f"INT({mixed}*{{5}}/{MODULUS})"
        sides = al.greatest(sides, 1)
        return call(template, keys[0], start, keys[1], second, keys[2], sides, span=(0, sides.high - 1))
