"""The parts of a random turn, to be timed one by one."""

from protoengine.engine.calls import Ints, State, entry, list_moves, play, random_move, result_of, setup


@entry
def sample_start(state: State, seed: int) -> int:
    return setup(state, seed)


@entry
def sample_count(state: State, moves: Ints) -> int:
    return list_moves(state, moves, 1)


@entry
def sample_pick(state: State, dice: Ints, moves: Ints) -> int:
    return random_move(state, dice, moves, 1)


@entry
def sample_play(state: State, moves: Ints, k: int) -> int:
    """0 if the match can go on."""
    return play(state, moves, k) or result_of(state)
