"""A driver for the tests of the kernel."""

from protoengine.engine.calls import (
    MOST_MOVES,
    copy_state,
    entry,
    is_legal,
    list_moves,
    play,
    random_move,
    setup,
    state_at,
)


@entry
def advance(state, dice, listed, chosen, seed):
    """Sets up, or lists the moves and plays a random one in a copy that is then copied back."""
    if seed >= 0:
        return setup(state, seed)
    other = state_at(state, 1)
    copy_state(other, state)
    count = list_moves(other, listed, MOST_MOVES)
    fault = play(other, chosen, random_move(other, dice, chosen, 1))
    copy_state(state, other)
    return fault or count


@entry
def pick(state, dice, moves, room):
    return random_move(state, dice, moves, room)


@entry
def allows(state, moves):
    return is_legal(state, moves, 0)
